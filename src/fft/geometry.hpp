// Which transform of which array, whatever computes it.
#pragma once

#include <vector>

#include "core/strided.hpp"
#include "fft/lines.hpp"
#include "undula/fft.hpp"

namespace undula::fft {

struct Geometry {
    Extents shape;          ///< Of the samples.
    std::vector<int> axes;  ///< Each from 0 up, and there once. A real transform halves the last.
    bool real = false;
    Norm norm = Norm::backward;

    bool transforms(std::size_t axis) const;
    Extents spectrum_shape() const;
    /// The points of one transform.
    Index points() const;
    double scale(Direction direction) const;
    /// The numbers in the input of a transform, counting a complex value as two.
    Index numbers_in(Direction direction) const;
    Index numbers_out(Direction direction) const;
    /// Roughly, for the whole batch.
    double operations() const;
};

/// `axes` as NumPy reads them: none for all, and negative ones from the end.
/// Throws InputError if the array has no such axis, or one comes twice.
std::vector<int> resolve_axes(std::vector<int> axes, const Extents& shape);

/// Throws InputError if the array has no values, too many axes, or more values than memory could be addressed
/// for.
void check_shape(const Extents& shape);

}  // namespace undula::fft
