#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace undula {

/// Points along x, y and z. Axes that a grid lacks count 1, and z runs fastest in memory.
using Shape = std::array<Index, 3>;

inline constexpr std::array<const char*, 3> axis_names = {"x", "y", "z"};

inline Index volume(const Shape& shape) {
    return shape[0] * shape[1] * shape[2];
}

/// A block of a grid's points. Fields are read and written by such blocks, never whole.
struct IndexBox {
    Shape first{};
    Shape shape{};
};

/// Evenly spaced nodes from `lower` up to `upper`, which is one of them only if the axis is `closed`.
struct Axis {
    Index points = 1;
    double lower = 0;
    double upper = 1;
    bool closed = false;

    Index cells() const { return closed ? points - 1 : points; }
    double period() const { return upper - lower; }
    double spacing() const { return period() / static_cast<double>(cells()); }
    /// Written so that a symmetric box has symmetric nodes, and an exact 0 among them.
    double node(Index j) const {
        return (lower * static_cast<double>(cells() - j) + upper * static_cast<double>(j)) /
               static_cast<double>(cells());
    }
    std::vector<double> nodes() const;
    bool operator==(const Axis&) const = default;
};

struct Grid {
    int rank = 0;
    std::array<Axis, 3> axes;

    Shape shape() const { return {axes[0].points, axes[1].points, axes[2].points}; }
    /// The same without the axes that it lacks.
    std::vector<Index> extents() const;
    Index size() const { return volume(shape()); }
    IndexBox whole() const { return {.first = {}, .shape = shape()}; }
    double cell_volume() const { return axes[0].spacing() * axes[1].spacing() * axes[2].spacing(); }
    /// The nodes of each axis.
    std::vector<std::vector<double>> nodes() const;
    /// Such as "x = 0.5, y = -8", for the point at `offset` in memory order.
    std::string describe_point(Index offset) const;
    bool operator==(const Grid&) const = default;
};

/// A box that is contiguous in memory, and where it begins there.
struct Slab {
    IndexBox box;
    Index offset = 0;

    Index size() const { return volume(box.shape); }
};

/// Cuts a grid into slabs of whole x planes, in order, of about `points` points or else one plane.
std::vector<Slab> slabs(const Shape& shape, Index points = Index{1} << 20);
/// The same for a part of a grid. The offsets count from its first point.
std::vector<Slab> slabs_in(const IndexBox& box);

}  // namespace undula
