#include "core/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/interval.hpp"

namespace undula {
namespace {

/// A constant, and multiples of some nodes.
struct Sum {
    static constexpr std::size_t max_terms = 12;

    double constant = 0;
    std::vector<std::pair<double, int>> terms;

    Sum plus(double factor, const Sum& other) const {
        Sum sum{constant + factor * other.constant, terms};
        for (const auto& [coefficient, id] : other.terms) sum.terms.emplace_back(factor * coefficient, id);
        return sum;
    }
};

class Rewriter {
public:
    void add(const Node& node) {
        const auto [a, b, c] = node.operands;
        if (node.op == Op::constant) return keep(builder_.constant(node.value), Sum{node.value, {}});
        if (node.op == Op::variable) return keep(builder_.variable(node.variable));
        if (node.op == Op::log && sums_[a].constant == 1 && sums_[a].terms.size() == 1)
            return keep(builder_.apply(Op::log1p, times(sums_[a].terms[0].first, sums_[a].terms[0].second)));
        const std::optional<Sum> sum = sum_of(node.op, sums_[a], sums_[b]);
        if (!sum || !cancels(*sum)) return keep(builder_.apply(node.op, ids_[a], ids_[b], ids_[c]), sum);
        int total = -1;
        for (const auto& [coefficient, id] : sum->terms) {
            const int term = less_one(coefficient, builder_.node(id));
            total = total < 0 ? term : builder_.apply(Op::add, total, term);
        }
        keep(total);
    }

    Expression finish(int real) const { return builder_.finish(ids_[real], -1); }

private:
    static std::optional<Sum> sum_of(Op op, const Sum& a, const Sum& b) {
        if (a.terms.size() + b.terms.size() > Sum::max_terms) return {};
        if (op == Op::add || op == Op::subtract) return a.plus(op == Op::add ? 1 : -1, b);
        if (op == Op::negate) return Sum().plus(-1, a);
        if (op == Op::multiply && a.terms.empty()) return Sum().plus(a.constant, b);
        if (op == Op::multiply && b.terms.empty()) return Sum().plus(b.constant, a);
        if (op == Op::divide && b.terms.empty()) return Sum().plus(1 / b.constant, a);
        return {};
    }

    /// Whether all terms are of one sign, and take away the constant where their arguments are 0.
    bool cancels(const Sum& sum) const {
        double at_zero = 0;
        for (const auto& [coefficient, id] : sum.terms) {
            const Op op = builder_.node(id).op;
            if ((op != Op::exp && op != Op::cos && op != Op::cosh) || !(coefficient / sum.constant < 0))
                return false;
            at_zero += coefficient;
        }
        return !sum.terms.empty() && at_zero == -sum.constant;
    }

    /// coefficient (f(x) - 1), by expm1 or by the half angle.
    int less_one(double coefficient, const Node node) {
        if (node.op == Op::exp) return times(coefficient, builder_.apply(Op::expm1, node.operands[0]));
        const int half =
            builder_.apply(node.op == Op::cos ? Op::sin : Op::sinh, times(0.5, node.operands[0]));
        return times((node.op == Op::cos ? -2 : 2) * coefficient, builder_.apply(Op::multiply, half, half));
    }

    int times(double factor, int id) {
        return factor == 1 ? id : builder_.apply(Op::multiply, builder_.constant(factor), id);
    }

    void keep(int id, const std::optional<Sum>& sum = {}) {
        ids_.push_back(id);
        sums_.push_back(sum.value_or(Sum{0, {{1, id}}}));
    }

    ExpressionBuilder builder_;
    std::vector<int> ids_;  ///< Of each old node, among the new.
    std::vector<Sum> sums_;
};

}  // namespace

Expression without_cancellation(const Expression& expression) {
    Rewriter rewriter;
    for (const Node& node : expression.nodes) rewriter.add(node);
    return rewriter.finish(expression.real);
}

double rounding_error(const Expression& expression, std::span<const double> variables) {
    std::vector<Interval> point(variables.size());
    std::ranges::transform(variables, point.begin(), [](double x) { return Interval{x, x}; });
    return bounds(expression.nodes, point, 0x1p-52)[expression.real].width() / 2;
}

}  // namespace undula
