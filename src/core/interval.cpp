#include "core/interval.hpp"

#include <algorithm>
#include <cmath>

#include "core/evaluator.hpp"
#include "core/portable.hpp"

namespace undula {
namespace {

constexpr Interval everything{-HUGE_VAL, HUGE_VAL};

Interval hull(std::initializer_list<double> values) {
    if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) return everything;
    return {std::min(values), std::max(values)};
}

Interval monotone(Op op, const Interval& a) {
    return hull({operate(op, a.low, 0, 0), operate(op, a.high, 0, 0)});
}

Interval within(const Interval& a, double low, double high) {
    return {std::clamp(a.low, low, high), std::clamp(a.high, low, high)};
}

Interval magnitude(const Interval& a) {
    return hull({std::abs(a.low), std::abs(a.high), std::abs(std::clamp(0.0, a.low, a.high))});
}

/// For an operation that is monotone in each operand.
Interval corners(Op op, const Interval& a, const Interval& b) {
    const auto at = [op](double x, double y) {
        return op == Op::multiply && (x == 0 || y == 0) ? 0 : operate(op, x, y, 0);
    };
    return hull({at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)});
}

Interval reciprocal(const Interval& a) {
    if (a.low == 0) return {1 / std::abs(a.high), HUGE_VAL};
    return a.contains(0) ? everything : hull({1 / a.low, 1 / a.high});
}

/// Of a sine or cosine that peaks at `crest`.
Interval wave(Op op, const Interval& a, double crest) {
    if (!(a.width() < 2 * pi)) return {-1, 1};
    const auto passes = [&](double x) { return std::ceil((a.low - x) / (2 * pi)) * 2 * pi + x <= a.high; };
    const Interval ends = monotone(op, a);
    return {passes(crest + pi) ? -1 : ends.low, passes(crest) ? 1 : ends.high};
}

Interval truth(bool always, bool never) {
    return {always ? 1.0 : 0.0, never ? 0.0 : 1.0};
}

}  // namespace

Interval operator-(const Interval& a, const Interval& b) {
    return hull({a.low - b.high, a.high - b.low});
}

Interval bound(Op op, const Interval& a, const Interval& b, const Interval& c) {
    const auto coincide = [&] { return a.low == b.high && a.high == b.low; };
    switch (op) {
    case Op::add: return hull({a.low + b.low, a.high + b.high});
    case Op::subtract: return a - b;
    case Op::multiply:
    case Op::min:
    case Op::max: return corners(op, a, b);
    case Op::divide: return corners(Op::multiply, a, reciprocal(b));
    case Op::pow:
        return a.low >= 0 || (b.width() == 0 && std::fmod(b.low, 1) != 0)
                   ? corners(op, within(a, 0, HUGE_VAL), b)
                   : everything;
    case Op::less: return truth(a.high < b.low, a.low >= b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case Op::equal: return truth(coincide(), !(a - b).contains(0));
    case Op::not_equal: return truth(!(a - b).contains(0), coincide());
    case Op::where: return !a.contains(0) ? b : (a.width() == 0 ? c : hull({b.low, b.high, c.low, c.high}));
    case Op::abs: return magnitude(a);
    case Op::hypot: return corners(op, magnitude(a), magnitude(b));
    case Op::cosh: return monotone(op, magnitude(a));
    case Op::sqrt:
    case Op::log:
    case Op::log10: return monotone(op, within(a, 0, HUGE_VAL));
    case Op::log1p: return monotone(op, within(a, -1, HUGE_VAL));
    case Op::acosh: return monotone(op, within(a, 1, HUGE_VAL));
    case Op::asin:
    case Op::acos:
    case Op::atanh: return monotone(op, within(a, -1, 1));
    case Op::sin: return wave(op, a, pi / 2);
    case Op::cos: return wave(op, a, 0);
    case Op::tan: return wave(Op::cos, a, 0).contains(0) ? everything : monotone(op, a);
    case Op::atan2: return a.contains(0) && b.low <= 0 ? Interval{-pi, pi} : corners(op, a, b);
    default: return monotone(op, a);
    }
}

std::vector<Interval> bounds(std::span<const Node> nodes, std::span<const Interval> variables,
                             double rounding) {
    std::vector<Interval> ranges;
    ranges.reserve(nodes.size());
    for (const Node& node : nodes) {
        const auto [a, b, c] = node.operands;
        if (node.op == Op::constant) {
            ranges.push_back(hull({node.value}));
        } else if (node.op == Op::variable) {
            ranges.push_back(variables[node.variable]);
        } else if (node.op == Op::multiply && a == b) {
            ranges.push_back(bound(node.op, magnitude(ranges[a]), magnitude(ranges[a])));
        } else if (node.op == Op::subtract && a == b) {
            ranges.emplace_back();
        } else {
            ranges.push_back(bound(node.op, ranges[a], ranges[b], ranges[c]));
        }
        if (rounding > 0 && node.op != Op::constant && node.op != Op::variable)
            ranges.back() = corners(Op::multiply, ranges.back(), {1 - rounding, 1 + rounding});
    }
    return ranges;
}

}  // namespace undula
