// Bounds of a formula over a box, by interval arithmetic. They are not rounded outwards: they show where to
// look, and prove nothing to the last bit.
#pragma once

#include <span>
#include <vector>

#include "core/expression.hpp"

namespace undula {

struct Interval {
    double low = 0;
    double high = 0;

    double width() const { return high - low; }
    bool contains(double x) const { return low <= x && x <= high; }
};

Interval operator-(const Interval& a, const Interval& b);

/// The range of one operation, or more. It is the whole line where nothing can be said.
Interval bound(Op op, const Interval& a, const Interval& b = {}, const Interval& c = {});

/// The range of each of `nodes`, which are an expression's or the first few of them. Each operation may
/// have a relative error of `rounding`.
std::vector<Interval> bounds(std::span<const Node> nodes, std::span<const Interval> variables,
                             double rounding = 0);

}  // namespace undula
