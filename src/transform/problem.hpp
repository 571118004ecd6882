#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/array.hpp"
#include "fft/geometry.hpp"
#include "io/job.hpp"
#include "io/keys.hpp"

namespace undula::transform {

struct Problem {
    std::filesystem::path input;
    std::filesystem::path output;
    std::optional<Array> array;
    fft::Geometry geometry;
    fft::Direction direction = fft::Direction::forward;
    Precision precision = Precision::f64;

    bool is_inverse() const { return direction == fft::Direction::inverse; }
    bool takes_reals() const { return geometry.real && !is_inverse(); }
    bool gives_reals() const { return geometry.real && is_inverse(); }
    Extents output_shape() const { return is_inverse() ? geometry.shape : geometry.spectrum_shape(); }
    Index number_bytes() const { return precision == Precision::f32 ? 4 : 8; }
    Index output_bytes() const { return geometry.numbers_out(direction) * number_bytes(); }
};

std::span<const io::Key> keys();

/// Opens the input too. Throws InputError.
Problem read_case(const Case& description, io::Job& job);

}  // namespace undula::transform
