#pragma once

#include <array>

#include "core/grid.hpp"
#include "fdtd/boundary.hpp"

namespace undula::fdtd {

/// One of the fields that a rule steps, and its place on a staggered grid.
struct Component {
    const char* name;
    const char* unit;
    /// Along x, y and z: whether it lies half a cell above its node. Such a one is even at a fixed wall and
    /// odd at a rigid one; for the others it is the reverse.
    std::array<bool, 3> is_shifted{};
    /// Whether level k has it at (k - 1/2) dt. Sums, the decay and the default frames leave such ones out.
    bool lags = false;

    /// The grid of its places in the box. Along a shifted axis they are one fewer than the nodes.
    Grid grid_in(Grid grid) const {
        for (int a = 0; a < 3; ++a) {
            if (a >= grid.rank || !is_shifted[a]) continue;
            Axis& axis = grid.axes[a];
            const double shift = axis.spacing() / 2;
            axis = {.points = axis.cells(), .lower = axis.lower + shift, .upper = axis.upper + shift};
        }
        return grid;
    }

    /// The stored nodes at which it lies inside the box, and no fixed wall holds it at 0.
    Box free_nodes(const std::array<Line, 3>& lines, int rank) const {
        Box box{{lines[0].all(), lines[1].all(), lines[2].all()}};
        for (int a = 0; a < rank; ++a) {
            const int axis = memory_axis(rank, a);
            if (lines[axis].low == Wall::odd && !is_shifted[a]) ++box[axis].begin;
            if (is_shifted[a] ? !lines[axis].periodic() : lines[axis].high == Wall::odd) --box[axis].end;
        }
        return box;
    }
};

}  // namespace undula::fdtd
