#include "quadrature/doubling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "quadrature/gauss.hpp"

namespace undula::quadrature {
namespace {

bool is_closed(Rule rule) {
    return rule != Rule::midpoint && rule != Rule::gauss;
}

/// In steps, by a node's number modulo 4.
std::array<double, 4> weights_of(Rule rule) {
    if (rule == Rule::simpson) return {2.0 / 3, 4.0 / 3, 2.0 / 3, 4.0 / 3};
    if (rule == Rule::boole) return {28.0 / 45, 64.0 / 45, 24.0 / 45, 64.0 / 45};
    return {1, 1, 1, 1};
}

/// What doubling does to the error of a smooth integrand. Gauss rules get no credit for doing better.
double best_ratio(Rule rule) {
    return rule == Rule::gauss ? 0.25 : std::pow(0.25, rule == Rule::boole ? 3 : period_of(rule));
}

/// The largest change of any part, or of their total.
double change_between(const std::vector<Sums>& a, const std::vector<Sums>& b) {
    double largest = 0;
    double total = 0;
    for (std::size_t n = 0; n < a.size(); ++n) {
        largest = std::max(largest, std::abs(a[n].by_age[0] - b[n].by_age[0]));
        total += a[n].by_age[0] - b[n].by_age[0];
    }
    return std::max(largest, std::abs(total));
}

/// What the last changes say of the error that is left.
struct Trend {
    static constexpr double margin = 1.25;        ///< On Richardson's estimate.
    static constexpr double stalled = 0.97;       ///< A ratio that may as well be 1.
    static constexpr double steadiness = 0.8;     ///< Two ratios agree as well as this.
    static constexpr double gauss_plunge = 1e-3;  ///< Only geometric convergence falls so far at once.

    double error = HUGE_VAL;
    double ratio = 0.5;  ///< Of the error after a doubling to that before.
    bool is_steady = false;

    Trend(std::span<const double> changes, Rule rule, double rounding) {
        if (changes.size() < 3) return;
        const std::span<const double> last = changes.last(3);
        if (std::max(last[1], last[2]) <= rounding) {
            error = rounding;
            return;
        }
        const auto fall = [&](int n) { return last[n + 1] / std::max(last[n], rounding); };
        const double slowest = std::max({fall(0), fall(1), best_ratio(rule)});
        if (slowest >= stalled) return;
        // Richardson's estimate holds only where the order is steady, and one change can be small by luck.
        is_steady = std::min(fall(0), fall(1)) > steadiness * slowest;
        ratio = is_steady ? slowest : std::max(slowest, 0.5);
        const double change =
            rule == Rule::gauss && fall(1) < gauss_plunge ? last[2] : std::max(last[2], slowest * last[1]);
        error = std::max(margin * change * ratio / (1 - ratio), rounding);
    }

    /// The error that a `change` from a grid so many times coarser shows.
    double error_from(double change, double coarseness, double rounding) const {
        if (!is_steady) return change > rounding ? 4 * change : 0;
        return change / std::min(std::pow(coarseness, -std::log2(ratio)) - 1, 8.0);
    }
};

/// Throws Halt if even the rule's best order would need far more than the budget.
void foresee(Rule rule, std::size_t dimensions, const Effort& effort, const Integral& integral) {
    const double doublings =
        std::log(effort.goal(integral.value) / *integral.error) / std::log(best_ratio(rule));
    const double needed =
        static_cast<double>(effort.spent()) * std::exp2(static_cast<double>(dimensions) * doublings);
    if (std::isfinite(needed) && needed > 30 * static_cast<double>(effort.budget()))
        throw Halt(Outcome::missed, fmt::format("it would take about {:.0e} evaluations: {}", needed,
                                                effort.shortfall(integral)));
}

}  // namespace

int period_of(Rule rule) {
    return rule == Rule::boole ? 4 : (rule == Rule::simpson ? 2 : 1);
}

double count_nodes(Rule rule, Index intervals, std::size_t dimensions) {
    return std::pow(static_cast<double>(intervals) + (is_closed(rule) ? 1 : 0), dimensions);
}

Composite::Composite(Rule rule, std::vector<Limits> limits, GridSum sum, Index intervals)
    : rule_(rule), limits_(std::move(limits)), sum_(std::move(sum)), intervals_(intervals) {
    start();
}

Comb Composite::comb(const Limits& limits) const {
    const bool closed = is_closed(rule_);
    Comb comb{.lower = limits.lower,
              .upper = limits.upper,
              .step = (limits.upper - limits.lower) / static_cast<double>(table_.empty() ? intervals_ : 1),
              .first = closed ? 1 : 0.5,
              .inner = closed ? intervals_ - 1 : intervals_,
              .ends = closed ? 2 : 0,
              .table = table_.empty() ? nullptr : table_.data()};
    const std::array<double, 4> weights = weights_of(rule_);
    for (int age = 0; age < ages; ++age) {
        for (int j = 0; j < 4; ++j)
            comb.pattern[age][j] = weights[(j << age) % 4] * std::ldexp(comb.step, -age);
    }
    return comb;
}

void Composite::add(std::span<const Comb> combs) {
    const std::vector<Sums> more = sum_(combs);
    parts_.resize(more.size());
    for (std::size_t n = 0; n < more.size(); ++n) parts_[n].merge(more[n]);
}

void Composite::start() {
    if (rule_ == Rule::gauss) table_ = gauss_legendre(static_cast<int>(intervals_));
    std::vector<Comb> combs(limits_.size());
    std::ranges::transform(limits_, combs.begin(), [&](const Limits& limits) { return comb(limits); });
    parts_.clear();
    add(combs);
}

double Composite::total() const {
    double total = 0;
    for (const Sums& part : parts_) total += part.by_age[0];
    return total;
}

double Composite::magnitude() const {
    double magnitude = 0;
    for (const Sums& part : parts_) magnitude += part.magnitude;
    return magnitude;
}

double Composite::cost_of_doubling() const {
    return count_nodes(rule_, 2 * intervals_, limits_.size()) -
           (is_closed(rule_) ? count_nodes(rule_, intervals_, limits_.size()) : 0);
}

void Composite::double_grid() {
    intervals_ *= 2;
    if (!is_closed(rule_)) return start();
    const double cell = std::ldexp(1.0, -static_cast<int>(limits_.size()));
    for (Sums& part : parts_)
        part = {{part.by_age[1], part.by_age[2], cell * part.by_age[2]}, cell * part.magnitude};

    // The new nodes are those that are even on the first few axes and odd on the next.
    std::vector<Comb> combs(limits_.size());
    std::ranges::transform(limits_, combs.begin(), [&](const Limits& limits) { return comb(limits); });
    for (Comb& comb : combs) {
        comb.stride = 2;
        comb.inner = intervals_ / 2;
        comb.ends = 0;
        add(combs);
        comb.first = 2;
        comb.inner -= 1;
        comb.ends = 2;
    }
}

std::vector<double> Doubling::run(const Effort& effort, Integral& integral) const {
    const auto afford = [&](double evaluations) {
        if (evaluations > static_cast<double>(effort.left())) throw effort.out_of_budget(integral);
    };
    afford(count_nodes(rule, first_intervals, limits.size()));
    Composite grid(rule, limits, sum, first_intervals);
    for (std::vector<double> changes;;) {
        const double magnitude = grid.magnitude();
        const double rounding = 4 * epsilon * magnitude;
        const Trend trend(changes, rule, rounding);
        integral.value = grid.total();
        integral.error = trend.error;
        const double goal = effort.goal(integral.value);

        // A result that is not right to 1 %, however small, may be the tail of something between the nodes.
        // If all were 0, the search goes on for a good part of the budget.
        if (trend.error <= std::max(std::min(goal, 0.01 * magnitude), rounding) &&
            (magnitude > 0 || 16 * grid.cost_of_doubling() > static_cast<double>(effort.budget()))) {
            // An odd number of periods, in the golden ratio to the grid.
            const Index others = period_of(rule) * (grid.intervals() * 618 / 1000 / period_of(rule) | 1);
            afford(count_nodes(rule, others, limits.size()));
            const double change = change_between(grid.parts(), Composite(rule, limits, sum, others).parts());
            const double coarseness = static_cast<double>(grid.intervals()) / static_cast<double>(others);
            integral.error = std::max(trend.error, trend.error_from(change, coarseness, rounding));
            if (*integral.error <= goal) break;
            if (rounding > goal && change <= 4 * rounding) throw effort.lost_in_rounding(integral);
        }
        if (foresees) foresee(rule, limits.size(), effort, integral);
        if (rule == Rule::gauss && 2 * grid.intervals() > max_gauss_points)
            throw Halt(Outcome::missed,
                       fmt::format("it did not converge with {} Gauss points: {}; use the adaptive rule",
                                   grid.intervals(), effort.shortfall(integral)));
        afford(grid.cost_of_doubling());
        const std::vector<Sums> before = grid.parts();
        grid.double_grid();
        changes.push_back(change_between(before, grid.parts()));
    }
    std::vector<double> values(grid.parts().size());
    std::ranges::transform(grid.parts(), values.begin(), [](const Sums& part) { return part.by_age[0]; });
    return values;
}

}  // namespace undula::quadrature
