#include "fdtd/sampling.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>

#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

int last_axis(const Grid& grid) {
    return grid.rank == 1 ? 0 : 2;
}

/// Boxes along the diagonal, of a million nodes each.
std::vector<Box> specimens(const Grid& grid) {
    constexpr Index count = 16;
    const auto edge = static_cast<Index>(std::pow(1e6, 1.0 / grid.rank));
    std::vector<Box> boxes(count, whole(grid));
    for (Index n = 0; n < count; ++n) {
        for (Range& range : boxes[n].along) {
            const Index length = std::min(edge, range.size());
            range = Range{0, length} + (range.size() - length) * n / (count - 1);
        }
    }
    return boxes;
}

Box share_of(Box box, const Team& team) {
    const Share planes = team.share(box[0].size());
    box[0] = Range{planes.first, planes.end()} + box[0].begin;
    return box;
}

}  // namespace

void read_rows(const Field& field, const Box& box, double t, int threads, const RowConsumer& consume) {
    if (box.size() == 0) return;
    const int rank = field.grid().rank;
    IndexBox indices{.first = {}, .shape = {1, 1, 1}};
    for (int a = 0; a < rank; ++a) {
        indices.first[a] = box[memory_axis(rank, a)].begin;
        indices.shape[a] = box[memory_axis(rank, a)].size();
    }
    const int last = last_axis(field.grid());
    field.read(indices, t, threads, [&](const FieldRun& run) {
        for (Index done = 0; done < run.count;) {
            const Index place = run.offset + done;
            const Node first{box[0].begin + place / box.plane_size(),
                             box[1].begin + place % box.plane_size() / box[2].size(),
                             box[2].begin + place % box[2].size()};
            const Index count = std::min(run.count - done, box[last].end - first[last]);
            consume(first, count, run.re + done);
            done += count;
        }
    });
}

Box whole(const Grid& grid) {
    Box box{{{0, 1}, {0, 1}, {0, 1}}};
    for (int a = 0; a < grid.rank; ++a) box[memory_axis(grid.rank, a)].end = grid.axes[a].points;
    return box;
}

std::vector<Box> slabs_of(const Box& box) {
    std::vector<Box> boxes;
    if (box.size() == 0) return boxes;
    for (const Slab& slab : slabs({box[0].size(), box[1].size(), box[2].size()}))
        boxes.push_back({{Range{0, slab.box.shape[0]} + (box[0].begin + slab.box.first[0]), box[1], box[2]}});
    return boxes;
}

std::string describe(const Grid& grid, const Node& node) {
    Index offset = 0;
    std::string indices;
    for (int a = 0; a < grid.rank; ++a) {
        offset = offset * grid.axes[a].points + node[memory_axis(grid.rank, a)];
        indices += fmt::format("{}{}", a > 0 ? ", " : "", node[memory_axis(grid.rank, a)]);
    }
    return fmt::format("{} (node [{}])", grid.describe_point(offset), indices);
}

void check_size(const Field& field, Node first, Index count, const double* values, double limit) {
    const double* const bad =
        std::find_if_not(values, values + count, [&](double v) { return std::abs(v) <= limit; });
    if (bad == values + count) return;
    first[last_axis(field.grid())] += bad - values;
    field.refuse_value(describe(field.grid(), first), std::isfinite(*bad));
}

Box around(const Box& a, const Box& b) {
    if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
    Box both;
    for (int axis = 0; axis < 3; ++axis)
        both[axis] = {std::min(a[axis].begin, b[axis].begin), std::max(a[axis].end, b[axis].end)};
    return both;
}

Extremes cell_sizes(const Grid& grid) {
    Extremes sizes{.least = largest, .most = 0};
    for (int a = 0; a < grid.rank; ++a)
        sizes = sizes | Extremes{grid.axes[a].spacing(), grid.axes[a].spacing()};
    return sizes;
}

std::vector<Box> parts_to_read(const Grid& grid, bool thorough, const Team& team) {
    return thorough ? slabs_of(share_of(whole(grid), team)) : specimens(grid);
}

Extremes positive_extremes(const Field& field, bool thorough, int threads, const Team& team) {
    const Grid& grid = field.grid();
    const auto check = [&](double value, const Node& node) {
        if (value > 0 && value <= largest) return;
        throw InputError(fmt::format("{}: found {}{}, but it must be positive and finite", field.label(),
                                     std::isnan(value) ? "no number" : fmt::format("{:g}", value),
                                     field.uniform_value() ? "" : " at " + describe(grid, node)));
    };
    if (const auto value = field.uniform_value()) {
        check(*value, {});
        return {.least = *value, .most = *value};
    }

    Extremes found{.least = largest, .most = 0};
    std::mutex mutex;
    for (const Box& box : parts_to_read(grid, thorough, team)) {
        read_rows(field, box, 0, threads, [&](Node node, Index count, const double* values) {
            Extremes row{.least = largest, .most = 0};
            for (Index n = 0; n < count; ++n, ++node[last_axis(grid)]) {
                if (values[n] >= row.least && values[n] <= row.most) continue;
                check(values[n], node);
                row = row | Extremes{values[n], values[n]};
            }
            // Few rows set a record, so few threads wait.
            if (row.least >= std::atomic_ref(found.least).load() &&
                row.most <= std::atomic_ref(found.most).load())
                return;
            const std::scoped_lock lock(mutex);
            std::atomic_ref(found.least).store(std::min(found.least, row.least));
            std::atomic_ref(found.most).store(std::max(found.most, row.most));
        });
    }
    const double least = team.min(found.least);
    return {.least = least, .most = team.max(found.most)};
}

Box support(const Field& field, const Box& box, int threads, const Team& team) {
    Box found;
    std::mutex mutex;
    const int last = last_axis(field.grid());
    for (const Box& slab : slabs_of(share_of(box, team))) {
        read_rows(field, slab, 0, threads, [&](const Node& first, Index count, const double* values) {
            Range used{0, count};
            while (!used.empty() && values[used.begin] == 0) ++used.begin;
            while (!used.empty() && values[used.end - 1] == 0) --used.end;
            if (used.empty()) return;
            Box row = Box::at(first);
            row[last] = used + first[last];
            const std::scoped_lock lock(mutex);
            found = around(found, row);
        });
    }
    for (const Box& part : team.each(found)) found = around(found, part);
    return found;
}

}  // namespace undula::fdtd
