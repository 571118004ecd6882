#include "fft/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace undula::fft {

bool Geometry::transforms(std::size_t axis) const {
    return std::ranges::count(axes, static_cast<int>(axis)) > 0;
}

Extents Geometry::spectrum_shape() const {
    Extents halved = shape;
    if (real) halved[axes.back()] = shape[axes.back()] / 2 + 1;
    return halved;
}

Index Geometry::points() const {
    Index count = 1;
    for (const int axis : axes) count *= shape[axis];
    return count;
}

double Geometry::scale(Direction direction) const {
    const auto count = static_cast<double>(points());
    if (norm == Norm::ortho) return 1 / std::sqrt(count);
    return norm == (direction == Direction::forward ? Norm::forward : Norm::backward) ? 1 / count : 1;
}

Index Geometry::numbers_in(Direction direction) const {
    return real && direction == Direction::forward ? product(shape) : 2 * product(spectrum_shape());
}

Index Geometry::numbers_out(Direction direction) const {
    return numbers_in(direction == Direction::forward ? Direction::inverse : Direction::forward);
}

double Geometry::operations() const {
    return (real ? 2.5 : 5) * static_cast<double>(product(shape)) * std::log2(static_cast<double>(points()));
}

std::vector<int> resolve_axes(std::vector<int> axes, const Extents& shape) {
    const int rank = static_cast<int>(shape.size());
    if (axes.empty()) {
        axes.resize(rank);
        std::iota(axes.begin(), axes.end(), 0);
    }
    for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
        if (*axis < -rank || *axis >= rank) {
            throw InputError(fmt::format("an array of shape {} has no axis {}; its axes count from 0 to {}",
                                         describe_shape(shape), *axis, rank - 1));
        }
        if (*axis < 0) *axis += rank;
        if (std::find(axes.begin(), axis, *axis) != axis)
            throw InputError(fmt::format("axis {} is named twice; name each once", *axis));
    }
    return axes;
}

void check_shape(const Extents& shape) {
    constexpr std::size_t max_axes = 64;  // as in NumPy
    if (shape.empty()) throw InputError("the array is a single number; a transform needs at least one axis");
    if (shape.size() > max_axes)
        throw InputError(fmt::format("the array has {} axes, and the limit is {}", shape.size(), max_axes));
    if (std::ranges::min(shape) <= 0)
        throw InputError(fmt::format("an array of shape {} has no values", describe_shape(shape)));
    double size = 1;
    for (const Index length : shape) size *= static_cast<double>(length);
    if (size > 0x1p50)
        throw InputError(fmt::format("the shape {} is over the limit of 2^50 values", describe_shape(shape)));
}

}  // namespace undula::fft
