// Averages a formula over the cells that a sharp edge cuts.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "core/formula.hpp"
#include "core/grid.hpp"
#include "fdtd/planes.hpp"

namespace undula::maxwell {

/// A formula in one such cell.
struct Blend {
    double mean = 0;
    double mean_inverse = 0;
    double mean_square = 0;
    double least = 0;                ///< NaN if any value is not finite.
    std::array<double, 3> normal{};  ///< The squares of the components of the edge's unit normal.
};

/// Where a formula counts along one axis. Beyond that it repeats, or else stays as it is.
struct Span {
    double lower = 0;
    double upper = 0;
    bool is_periodic = false;
};

/// `values` are the formula's at the nodes of `box`, which are the centres of the cells. It replaces those of
/// the cut cells by what `choose` makes of the value and the blend. A feature that touches neither a cell's
/// centre nor a corner is not seen.
void blend_edges(const Formula& formula, const Grid& grid, const std::array<Span, 3>& spans,
                 const fdtd::Box& box, std::span<double> values, int threads,
                 const std::function<double(double, const Blend&)>& choose);

}  // namespace undula::maxwell
