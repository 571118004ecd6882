// Composite rules on a box: one grid, or a ladder of them that gives an estimate of the error.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "quadrature/comb.hpp"
#include "quadrature/effort.hpp"

namespace undula::quadrature {

inline constexpr Index max_gauss_points = 10'000;

/// The number of intervals must be a multiple of this.
int period_of(Rule rule);
double count_nodes(Rule rule, Index intervals, std::size_t dimensions);

/// The sums over the product of some combs, for each part of an integrand. Their tables are on the host.
using GridSum = std::function<std::vector<Sums>(std::span<const Comb>)>;

/// A rule's result on one grid, which it can double.
class Composite {
public:
    Composite(Rule rule, std::vector<Limits> limits, GridSum sum, Index intervals);

    Index intervals() const { return intervals_; }
    const std::vector<Sums>& parts() const { return parts_; }
    double total() const;
    double magnitude() const;
    /// The evaluations that doubling would take.
    double cost_of_doubling() const;
    /// The closed rules evaluate only the new nodes.
    void double_grid();

private:
    Comb comb(const Limits& limits) const;
    void add(std::span<const Comb> combs);
    void start();

    Rule rule_;
    std::vector<Limits> limits_;
    GridSum sum_;
    Index intervals_;
    std::vector<Node> table_;
    std::vector<Sums> parts_;
};

/// Doubles a grid until the error is small, and then checks the result on a grid that shares no inner node
/// with the others, for they all alias the same waves.
struct Doubling {
    Rule rule;
    std::vector<Limits> limits;
    GridSum sum;  ///< It must tell `effort` what it spends.
    Index first_intervals = 8;
    double epsilon = 0x1p-52;
    /// If set, it gives up as soon as the rule's order shows that the budget is too small.
    bool foresees = false;

    /// Keeps `integral` up to date, and returns its parts. Throws Halt.
    std::vector<double> run(const Effort& effort, Integral& integral) const;
};

}  // namespace undula::quadrature
