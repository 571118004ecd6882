#include "core/strided.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "core/host.hpp"

namespace undula {
namespace {

constexpr Index tile_size = 1 << 14;
constexpr Index shortest_run = 16;

/// The axes, slowest first, as runs from the first element. Neighbours that form one run are merged.
std::vector<Run> merged_axes(const Extents& shape, const Extents& from_strides, const Extents& to_strides) {
    std::vector<Run> axes;
    for (std::size_t a = 0; a < shape.size(); ++a) {
        if (shape[a] == 1) continue;
        Run axis{.count = shape[a], .from_step = from_strides[a], .to_step = to_strides[a]};
        if (!axes.empty() && axes.back().from_step == axis.count * axis.from_step &&
            axes.back().to_step == axis.count * axis.to_step) {
            axis.count *= axes.back().count;
            axes.pop_back();
        }
        axes.push_back(axis);
    }
    return axes;
}

/// Removes the axis that is least by `measure`. Without any, it gives one of a single element.
template <class Measure>
Run take_least(std::vector<Run>& axes, const Measure& measure) {
    if (axes.empty()) return {};
    const auto least = std::ranges::min_element(axes, {}, measure);
    const Run axis = *least;
    axes.erase(least);
    return axis;
}

}  // namespace

Index product(const Extents& shape, std::size_t first, std::size_t end) {
    Index size = 1;
    for (std::size_t a = first; a < shape.size() && a < end; ++a) size *= shape[a];
    return size;
}

Extents dense_strides(const Extents& shape) {
    Extents strides(shape.size());
    for (std::size_t a = 0; a < shape.size(); ++a) strides[a] = product(shape, a + 1);
    return strides;
}

Index offset_of(const Extents& index, const Extents& strides) {
    return std::inner_product(index.begin(), index.end(), strides.begin(), Index{0});
}

Index last_offset(const Extents& shape, const Extents& strides) {
    return offset_of(shape, strides) - std::accumulate(strides.begin(), strides.end(), Index{0});
}

Extents index_of(Index offset, const Extents& shape) {
    Extents index(shape.size());
    for (std::size_t a = shape.size(); a-- > 0; offset /= shape[a]) index[a] = offset % shape[a];
    return index;
}

std::string describe_shape(const Extents& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void for_each_run(const Extents& shape, const Extents& from_strides, const Extents& to_strides, int threads,
                  const std::function<void(const Run&)>& visit) {
    if (product(shape) == 0) return;
    std::vector<Run> axes = merged_axes(shape, from_strides, to_strides);
    const Run along = take_least(
        axes, [](const Run& axis) { return std::pair(-std::min(axis.count, shortest_run), axis.to_step); });
    const Run across =
        take_least(axes, [](const Run& axis) { return std::min(axis.from_step, axis.to_step); });

    const bool is_dense = along.from_step == 1 && along.to_step == 1;
    const Index length =
        std::min(along.count, is_dense ? tile_size : tile_size / std::min<Index>(across.count, 128));
    const Index width = tile_size / length;
    const Index pieces = ceil_div(along.count, length);
    const Index bands = ceil_div(across.count, width);
    const Index tiles = product(shape) / along.count / across.count * pieces * bands;
    parallel_for(threads_for(product(shape) / 16, threads), tiles, [&](Index tile, int) {
        const Index start = tile % pieces * length;
        const Index band = tile / pieces % bands * width;
        Run run = along;
        run.count = std::min(length, along.count - start);
        run.from = start * along.from_step + band * across.from_step;
        run.to = start * along.to_step + band * across.to_step;
        Index rest = tile / pieces / bands;
        for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis->count, ++axis) {
            run.from += rest % axis->count * axis->from_step;
            run.to += rest % axis->count * axis->to_step;
        }
        for (Index n = band; n < std::min(band + width, across.count); ++n) {
            visit(run);
            run.from += across.from_step;
            run.to += across.to_step;
        }
    });
}

}  // namespace undula
