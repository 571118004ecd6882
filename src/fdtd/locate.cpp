#include "fdtd/locate.hpp"

#include <algorithm>
#include <cmath>

namespace undula::fdtd {

double in_cells(const Axis& axis, double coordinate) {
    const double cells = (coordinate - axis.lower) / axis.spacing();
    const double rounding = 1e-15 * std::max(std::abs(axis.lower), std::abs(axis.upper)) / axis.spacing();
    return std::abs(cells - std::round(cells)) <= std::max(1e-9, rounding) ? std::round(cells) : cells;
}

Probe locate(const Grid& grid, const std::array<Line, 3>& lines, int reach, const Position& position) {
    Probe probe;
    for (int a = 0; a < grid.rank; ++a) {
        const int axis = memory_axis(grid.rank, a);
        const double cells = in_cells(grid.axes[a], position[a]);
        const double fraction = cells - std::floor(cells);
        probe.anchor[axis] = lines[axis].fold(static_cast<Index>(cells)).node;
        if (fraction == 0) continue;

        Taps& taps = probe.taps[axis];
        taps = {.first = 1 - reach, .count = 2 * reach};
        for (int i = 0; i < taps.count; ++i) {
            taps.weights[i] = 1;
            for (int j = 0; j < taps.count; ++j) {
                if (j != i) taps.weights[i] *= (fraction - (taps.first + j)) / (i - j);
            }
        }
    }
    return probe;
}

}  // namespace undula::fdtd
