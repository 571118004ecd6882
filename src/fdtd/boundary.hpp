// The faces of a grid, and the convolutional perfectly matched layer (CPML) of Roden and Gedney.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/grid.hpp"
#include "fdtd/planes.hpp"

namespace undula::fdtd {

enum class Face : std::uint8_t { fixed, rigid, periodic, pml };

struct Boundary {
    std::array<std::array<Face, 2>, 3> faces{};  ///< Low and high, for each of x, y and z.
    Index pml_cells = 10;
    std::optional<double> pml_frequency;

    Index layer_cells(int axis, int side) const { return faces[axis][side] == Face::pml ? pml_cells : 0; }
    /// The axis and the side of each.
    std::vector<std::pair<int, int>> layers() const;
    bool has_layers() const { return !layers().empty(); }
    /// The nodes of an axis that lie in no layer, or on its inner edge.
    Range interior(const Grid& grid, int axis) const {
        return {layer_cells(axis, 0), grid.axes[axis].points - layer_cells(axis, 1)};
    }
    /// By memory axis. A fixed wall ends each layer.
    std::array<Line, 3> lines(const Grid& grid) const;
};

/// A memory of a derivative d follows memory <- keep * memory + gain * d.
struct Recursion {
    double keep = 1;
    double gain = 0;
};

struct Cpml {
    double thickness = 0;
    double speed = 0;      ///< The largest.
    double frequency = 0;  ///< Below it, the layer trades absorption for quiet at late times.
    double dt = 0;

    /// At which it absorbs, at a relative depth from 0 at the inner edge to 1 at the wall.
    double rate(double depth) const;
    Recursion at(double depth) const;
};

}  // namespace undula::fdtd
