#include "quadrature/adaptive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "quadrature/ends.hpp"
#include "quadrature/region_rule.hpp"
#include "quadrature/survey.hpp"

namespace undula::quadrature {
namespace {

constexpr Index max_regions = 1 << 21;
constexpr int least_order = 8;

/// High orders pay at tight tolerances, as far as a few dozen regions stay within the budget.
int choose_order(int dimensions, const Effort& effort) {
    constexpr std::array loose{12, 8, 8, 8, 8, 8};
    constexpr std::array tight{max_order, 16, 16, 14, 12, 12};
    int order = (effort.goal(1) < 5e-7 ? tight : loose)[dimensions - 1];
    while (order > least_order &&
           (8 + (2 << dimensions)) * RegionRule::points_of(order, dimensions) > effort.budget())
        order -= 2;
    return order;
}

/// The limits of each axis, 0 if it lies within an infinite one, and the formula's breaks if there are few
/// enough.
std::vector<std::vector<double>> find_cuts(const Integrand& integrand, const std::vector<Limits>& limits,
                                           Index most_regions) {
    std::vector<std::vector<double>> cuts;
    for (const auto [lower, upper] : limits) {
        std::vector<double>& axis = cuts.emplace_back();
        if (integrand.formula)
            axis = find_breaks(integrand.formula->expression(), static_cast<int>(cuts.size() - 1),
                               {lower, upper});
        if (std::ssize(axis) >= std::min<Index>(most_regions, 1000)) axis.clear();
        most_regions /= std::ssize(axis) + 1;
        if (std::isinf(upper - lower) && lower < 0 && upper > 0 && std::ranges::count(axis, 0.0) == 0)
            axis.push_back(0);
        axis.insert(axis.end(), {lower, upper});
        std::ranges::sort(axis);
    }
    return cuts;
}

struct Leaf {
    Region region;
    int generation = 0;
    /// The magnitudes of two ancestors, the first from four to seven generations back.
    std::array<double, 2> inherited{HUGE_VAL, HUGE_VAL};
};

/// Over all leaves.
struct Balance {
    double value = 0;
    double magnitude = 0;
    double curable = 0;
    double stuck = 0;  ///< In regions too small to cut.
    double rounding = 0;
    double doubt = 0;
    double largest = 0;  ///< Of the curable errors.

    double floor() const { return stuck + rounding + doubt; }
};

class Refinement {
public:
    Refinement(const Integrand& integrand, std::vector<Piece> pieces, int order, const Device& device,
               Effort& effort)
        : integrand_(&integrand),
          pieces_(std::move(pieces)),
          rule_(integrand, pieces_, order, device),
          effort_(&effort) {}

    void run(const std::vector<Region>& regions, Integral& integral) {
        std::vector<Leaf> first(regions.size());
        std::ranges::transform(regions, first.begin(), [](const Region& region) { return Leaf{region}; });
        if (std::ssize(first) * rule_.points() > effort_->left())
            throw Halt{effort_->out_of_budget(integral)};
        grow(first, {});
        const Index search = std::min(effort_->spent() + 512 * rule_.points(), effort_->budget() / 4);
        while (true) {
            const Balance balance = take_balance();
            integral.value = balance.value;
            integral.error = balance.curable + balance.floor();
            // Until the error is small beside the integral of |f| too, the nodes may have seen only the foot
            // of something, or nothing.
            const bool is_searching =
                effort_->spent() < search || (balance.magnitude == 0 && may_not_vanish());
            const double goal = effort_->goal(balance.value);
            const double room =
                std::max(goal - balance.floor(), balance.floor() > goal ? balance.floor() : 0);
            const double allowed = is_searching ? std::min(room, 1e-3 * balance.magnitude) : room;
            const bool is_blind =
                is_searching && balance.magnitude == 0 && (!integrand_->formula || may_not_vanish());
            if (!is_blind && balance.curable <= allowed) {
                if (*integral.error <= goal) return;
                throw Halt{.reason = explain(balance, integral), .voids_value = false};
            }
            cut(is_blind ? everything() : worst(balance, allowed), integral);
        }
    }

private:
    /// Evaluates new leaves. The first take the places of `parents`.
    void grow(std::span<const Leaf> fresh, std::span<const Index> parents) {
        std::vector<Region> regions;
        for (Index first = 0; first < std::ssize(fresh); first += rule_.batch()) {
            regions.resize(std::min<Index>(rule_.batch(), std::ssize(fresh) - first));
            std::ranges::transform(fresh.subspan(first, regions.size()), regions.begin(), &Leaf::region);
            effort_->spend(std::ssize(regions) * rule_.points());
            for (Index n = first; const Estimate& estimate : rule_.apply(regions)) {
                const bool takes_over = n < std::ssize(parents);
                (takes_over ? estimates_[parents[n]] : estimates_.emplace_back()) =
                    reviewed(estimate, fresh[n]);
                (takes_over ? leaves_[parents[n]] : leaves_.emplace_back()) = fresh[n];
                ++n;
            }
            effort_->report();
        }
    }

    /// Where the integral of |f| does not shrink with the region, the errors of all the cuts to come add up.
    Estimate reviewed(Estimate estimate, const Leaf& leaf) const {
        const double kept =
            estimate.magnitude < leaf.inherited[0] ? estimate.magnitude / leaf.inherited[0] : 1;
        estimate.error *= 1 + 1000 * kept * kept * kept * kept;
        for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
            const double lower = leaf.region.lower[axis];
            const double least = pieces_[leaf.region.piece[axis]].is_plain() ? 1e-290 : 1e-100;
            if (leaf.region.upper[axis] - lower < std::max(0x1p-42 * std::abs(lower), least))
                estimate.axes &= ~(1U << axis);
        }
        return estimate;
    }

    Balance take_balance() const {
        Balance balance;
        long double value = 0;
        long double squares = 0;
        for (const Estimate& estimate : estimates_) {
            value += estimate.value;
            squares += static_cast<long double>(estimate.noise) * estimate.noise;
            balance.magnitude += estimate.magnitude;
            balance.doubt += estimate.doubt;
            (estimate.axes == 0 ? balance.stuck : balance.curable) += estimate.error;
            if (estimate.axes != 0) balance.largest = std::max(balance.largest, estimate.error);
        }
        if (!std::isfinite(balance.magnitude)) throw Halt{"the sum is not finite"};
        balance.value = static_cast<double>(value);
        balance.rounding = static_cast<double>(std::sqrt(squares)) + 0x1p-50 * balance.magnitude;
        return balance;
    }

    bool may_not_vanish() const {
        return integrand_->formula && std::ranges::any_of(leaves_, [&](const Leaf& leaf) {
                   return ceiling_of(integrand_->formula->expression(), integrand_->dimensions(), pieces_,
                                     leaf.region) > 0;
               });
    }

    std::vector<Index> everything() const {
        std::vector<Index> all(leaves_.size());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    /// The fewest leaves that hold the excess. Those far below the worst wait, in case the goal moves.
    std::vector<Index> worst(const Balance& balance, double allowed) const {
        std::vector<std::pair<double, Index>> ranking;
        for (Index n = 0; n < std::ssize(estimates_); ++n) {
            if (estimates_[n].axes != 0 && estimates_[n].error >= 0.01 * balance.largest)
                ranking.emplace_back(-estimates_[n].error, n);
        }
        std::ranges::sort(ranking);
        std::vector<Index> chosen;
        for (double left = balance.curable; chosen.size() < ranking.size() && left > 0.7 * allowed;) {
            left += ranking[chosen.size()].first;
            chosen.push_back(ranking[chosen.size()].second);
        }
        return chosen;
    }

    /// Halves as many of these leaves as the budget allows, on each axis that is worth it.
    void cut(std::vector<Index> parents, const Integral& integral) {
        const Index most = std::min(effort_->left() / rule_.points(), max_regions - std::ssize(leaves_));
        std::vector<Leaf> children;
        std::size_t taken = 0;
        for (; taken < parents.size(); ++taken) {
            const Estimate& estimate = estimates_[parents[taken]];
            const std::size_t first = children.size();
            if (static_cast<Index>(first) + (1 << std::popcount(estimate.axes)) > most) break;
            Leaf& heir = children.emplace_back(leaves_[parents[taken]]);
            if (heir.generation++ % 4 == 0) heir.inherited = {heir.inherited[1], estimate.magnitude};
            for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
                if ((estimate.axes >> axis & 1U) == 0) continue;
                for (std::size_t n = first, end = children.size(); n < end; ++n) {
                    Leaf twin = children[n];
                    children[n].region.upper[axis] = twin.region.lower[axis] =
                        std::midpoint(twin.region.lower[axis], twin.region.upper[axis]);
                    children.push_back(twin);
                }
            }
        }
        if (taken == 0) {
            const bool saw_nothing =
                std::ranges::all_of(estimates_, [](const Estimate& found) { return found.magnitude == 0; });
            if (saw_nothing && !integrand_->formula) throw Halt{effort_->out_of_budget({})};
            if (saw_nothing)
                throw Halt{
                    "the integrand was 0 at every node, but may not be between them; draw the limits closer"};
            throw Halt{.reason = most < effort_->left() / rule_.points()
                                     ? fmt::format("it did not converge within {} regions: {}", max_regions,
                                                   effort_->shortfall(integral))
                                     : effort_->out_of_budget(integral),
                       .voids_value = false};
        }
        parents.resize(taken);
        grow(children, parents);
    }

    std::string explain(const Balance& balance, const Integral& integral) const {
        if (balance.rounding >= balance.stuck + balance.doubt) return effort_->lost_in_rounding(integral);
        const auto found = std::ranges::max_element(estimates_, {}, [](const Estimate& estimate) {
            return estimate.doubt + (estimate.axes == 0 ? estimate.error : 0);
        });
        const Region& region = leaves_[found - estimates_.begin()].region;
        Coordinates point{};
        for (int axis = 0; axis < integrand_->dimensions(); ++axis)
            point[axis] = pieces_[region.piece[axis]].at(region.lower[axis]).x;
        return fmt::format("it diverges near {}, or is too singular there: {}", integrand_->describe(point),
                           effort_->shortfall(integral));
    }

    const Integrand* integrand_;
    std::vector<Piece> pieces_;
    RegionRule rule_;
    Effort* effort_;
    std::vector<Leaf> leaves_;
    std::vector<Estimate> estimates_;
};

}  // namespace

void adapt(const Integrand& integrand, const std::vector<Limits>& limits, const Device& device,
           Effort& effort, Integral& integral) {
    const int dimensions = integrand.dimensions();
    int order = choose_order(dimensions, effort);
    const auto affordable = [&](int with_order) {
        return effort.left() / RegionRule::points_of(with_order, dimensions);
    };
    const auto cuts = find_cuts(integrand, limits, std::min<Index>(affordable(least_order) / 2, 10'000));

    std::vector<Piece> pieces;
    std::vector<Region> regions(1);
    for (int axis = 0; const std::vector<Piece>& own : make_pieces(integrand, cuts, effort)) {
        std::vector<Region> product;
        for (const Piece& piece : own) {
            for (Region region : regions) {
                region.lower[axis] = piece.lower;
                region.upper[axis] = piece.upper;
                region.piece[axis] = static_cast<short>(pieces.size());
                product.push_back(region);
            }
            pieces.push_back(piece);
        }
        regions = std::move(product);
        ++axis;
    }
    if (integrand.formula)
        isolate_peaks(integrand.formula->expression(), dimensions, pieces,
                      std::min<Index>(affordable(least_order) / 4, 20'000), regions);
    while (order > least_order && std::ssize(regions) > affordable(order) * 3 / 4) order -= 2;
    Refinement(integrand, pieces, order, device, effort).run(regions, integral);
}

}  // namespace undula::quadrature
