#include "io/grid_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace undula::io {

Grid read_grid(const Setting& section, const AxisKind& kind) {
    constexpr double max_grid_points = 0x1p56;  // eight times as many still fit an Index
    const std::vector<Setting> points = section["points"].items("[64, 64, 32]");
    if (points.empty() || points.size() > 3) section["points"].fail("a grid has 1, 2 or 3 axes");
    const std::vector<Setting> box = section["box"].items("[[-8, 8], [-8, 8]]");
    if (box.size() != points.size() || !std::ranges::all_of(box, &Setting::is_list)) {
        section["box"].fail(fmt::format("give one [lower, upper] for each axis of grid.points, as in {}",
                                        to_json(Value::List(points.size(), Value::List{-8, 8}))));
    }
    Grid grid{.rank = static_cast<int>(points.size()), .axes = {}};
    double size = 1;
    for (int a = 0; a < grid.rank; ++a) {
        const std::vector<Setting> ends = box[a].items(2, "[-8, 8]");
        Axis& axis = grid.axes[a];
        axis = {.points = points[a].integer(kind.closed ? 3 : 2, Index{1} << 53),
                .lower = ends[0].number(),
                .upper = ends[1].number(),
                .closed = kind.closed};
        if (!(axis.lower < axis.upper)) box[a].fail("the lower end must be below the upper end");
        if (axis.period() < 1e-30 || axis.period() > 1e30)
            box[a].fail("its length must be from 1e-30 to 1e30; rescale it");
        size *= static_cast<double>(axis.points);
        if (axis.points > kind.most_points || size > max_grid_points) {
            points[a].fail(
                fmt::format("too many points to hold in memory; the limits are {} an axis and 2^56 in all",
                            kind.most_points));
        }
    }
    return grid;
}

}  // namespace undula::io
