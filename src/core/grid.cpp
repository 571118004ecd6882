#include "core/grid.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace undula {

std::vector<double> Axis::nodes() const {
    std::vector<double> result(points);
    for (Index j = 0; j < points; ++j) result[j] = node(j);
    return result;
}

std::vector<Index> Grid::extents() const {
    const Shape all = shape();
    return {all.begin(), all.begin() + rank};
}

std::vector<std::vector<double>> Grid::nodes() const {
    std::vector<std::vector<double>> result(rank);
    for (int a = 0; a < rank; ++a) result[a] = axes[a].nodes();
    return result;
}

std::string Grid::describe_point(Index offset) const {
    std::string text;
    Index stride = size();
    for (int a = 0; a < rank; ++a) {
        stride /= axes[a].points;
        const double coordinate = axes[a].node(offset / stride % axes[a].points);
        text += fmt::format("{}{} = {:g}", a > 0 ? ", " : "", axis_names[a], coordinate);
    }
    return text;
}

std::vector<Slab> slabs(const Shape& shape, Index points) {
    const Index plane = shape[1] * shape[2];
    const Index thickness = std::max<Index>(points / plane, 1);
    std::vector<Slab> result;
    for (Index x = 0; x < shape[0]; x += thickness) {
        const Shape part{std::min(thickness, shape[0] - x), shape[1], shape[2]};
        result.push_back({.box = {.first = {x, 0, 0}, .shape = part}, .offset = x * plane});
    }
    return result;
}

std::vector<Slab> slabs_in(const IndexBox& box) {
    if (volume(box.shape) == 0) return {};
    std::vector<Slab> result = slabs(box.shape);
    for (Slab& slab : result) slab.box.first = {box.first[0] + slab.box.first[0], box.first[1], box.first[2]};
    return result;
}

}  // namespace undula
