#pragma once

#include <array>

#include "core/grid.hpp"
#include "fdtd/probe.hpp"

namespace undula::fdtd {

/// Along x, y and z; 0 on the axes that a grid lacks.
using Position = std::array<double, 3>;

/// A coordinate in cells from the lower end. One that misses a node only by rounding is on it.
double in_cells(const Axis& axis, double coordinate);

/// Interpolates to a position in the box, to order 2 `reach`.
Probe locate(const Grid& grid, const std::array<Line, 3>& lines, int reach, const Position& position);

}  // namespace undula::fdtd
