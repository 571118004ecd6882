// The fields that a run gives from time to time, and how they are kept in memory.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/grid.hpp"
#include "undula/run.hpp"

namespace undula::io {

struct FrameAxis {
    std::string name;
    std::string unit;
    Axis nodes;
};

struct FieldLayout {
    std::string name;
    std::string unit;
    bool complex = false;
    /// VTK reads no complex numbers. With a name here, a file also has |field|^2 for it, in f32 and summed
    /// over the components.
    std::string square_for_vtk;
    int components = 1;           ///< If there are more, they are an axis after the time.
    std::vector<FrameAxis> axes;  ///< In space, if they are not the grid's.
};

/// The fields that make up each frame of a run.
struct FrameLayout {
    Grid grid;
    std::string length_unit;
    std::string time_unit;
    std::vector<FieldLayout> fields;
    std::array<const char*, 3> axes = axis_names;
    Index frames_per_chunk = 1;  ///< More, if frames are small and come many at a time.

    /// The grid's axes.
    std::vector<FrameAxis> space() const;
    /// A field's axes after the time.
    std::vector<FrameAxis> axes_of(const FieldLayout& field) const;
    /// All but the time, each once: first the grid's.
    std::vector<FrameAxis> all_axes() const;
};

/// The points of one component.
Shape shape_of(const FieldLayout& field, const Grid& grid);

/// Real or complex, in either precision. Those that have a field's own type are written as they are.
using Numbers = decltype(Frames::Field::values);

/// An empty list of a field's own type.
Numbers no_values(const FieldLayout& field, Precision precision);

/// A real type takes the real parts.
template <class T>
std::vector<T> converted(Numbers numbers) {
    if (auto* const same = std::get_if<std::vector<T>>(&numbers)) return std::move(*same);
    const auto convert = [](const auto& values) {
        std::vector<T> result(values.size());
        std::ranges::transform(values, result.begin(), [](const auto& value) {
            if constexpr (std::is_floating_point_v<T>) {
                return static_cast<T>(std::real(value));
            } else {
                return static_cast<T>(std::complex<double>(value));
            }
        });
        return result;
    };
    return std::visit(convert, numbers);
}

/// The values of one of the layout's fields in a slab, frame after frame. The slab's offset counts on from
/// one component to the next.
using FrameSource = std::function<Numbers(std::size_t field, const Slab& slab)>;

/// The size of a frame in a file.
double frame_bytes(const Grid& grid, const std::vector<FieldLayout>& fields, Precision precision);

/// None yet, with room for `bytes` of them in a file.
Frames no_frames(const FrameLayout& layout, Precision precision, double bytes);
void append(Frames& frames, const FrameLayout& layout, std::span<const double> times,
            const FrameSource& source);

}  // namespace undula::io
