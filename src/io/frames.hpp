// The fields that a run gives from time to time, and how they are kept in memory.
#pragma once

#include <complex>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "undula/run.hpp"

namespace undula::io {

struct FieldLayout {
    std::string name;
    std::string unit;
    bool complex = false;
    /// VTK reads no complex numbers. With a name here, a file also has |field|^2 for it, in f32.
    std::string square_for_vtk;
};

/// The fields that make up each frame of a run.
struct FrameLayout {
    Grid grid;
    std::string length_unit;
    std::string time_unit;
    std::vector<FieldLayout> fields;
    std::array<const char*, 3> axes = axis_names;
    Index frames_per_chunk = 1;  ///< More, if frames are small and come many at a time.
};

/// The values of one of the layout's fields in a slab, frame after frame.
using FrameSource = std::function<std::vector<std::complex<double>>(std::size_t field, const Slab& slab)>;

/// The size of a frame in a file.
double frame_bytes(const Grid& grid, const std::vector<FieldLayout>& fields, Precision precision);

/// None yet, with room for `bytes` of them in a file.
Frames no_frames(const FrameLayout& layout, Precision precision, double bytes);
void append(Frames& frames, std::span<const double> times, const FrameSource& source);

}  // namespace undula::io
