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
    /// The magnitudes of two ancestors, the first from five to eight generations back.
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

    /// Returns whether it met the goal, which is in doubt only if it may not cut.
    bool run(const std::vector<Region>& regions, Integral& integral, bool may_cut = true) {
        std::vector<Leaf> first(regions.size());
        std::ranges::transform(regions, first.begin(), [](const Region& region) { return Leaf{region}; });
        if (std::ssize(first) * rule_.points() > effort_->left())
            throw Halt{effort_->out_of_budget(integral)};
        estimates_ = evaluate(first);
        leaves_ = std::move(first);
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
                if (*integral.error <= goal) return true;
                throw Halt{.reason = explain(balance, integral), .voids_value = false};
            }
            if (!may_cut) return false;
            cut(is_blind ? everything() : worst(balance, allowed), integral);
        }
    }

private:
    std::vector<Estimate> evaluate(std::span<const Leaf> leaves) {
        std::vector<Estimate> estimates;
        std::vector<Region> regions;
        for (Index first = 0; first < std::ssize(leaves); first += rule_.batch()) {
            regions.resize(std::min<Index>(rule_.batch(), std::ssize(leaves) - first));
            std::ranges::transform(leaves.subspan(first, regions.size()), regions.begin(), &Leaf::region);
            effort_->spend(std::ssize(regions) * rule_.points());
            std::ranges::copy(rule_.apply(regions), std::back_inserter(estimates));
            effort_->report();
        }
        for (std::size_t n = 0; n < leaves.size(); ++n) estimates[n].axes &= divisible_axes(leaves[n].region);
        return estimates;
    }

    /// Cutting stops at the resolution of t, and short of where a law takes over, since that was not tried in
    /// corners.
    unsigned divisible_axes(const Region& region) const {
        unsigned axes = 0;
        for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
            const Piece& piece = pieces_[region.piece[axis]];
            const double width = region.upper[axis] - region.lower[axis];
            const double least =
                piece.is_plain()
                    ? 1e-290
                    : (width < 1e-12 ? std::max(std::min(1e3 * piece.unsampled(), 1e-12), 1e-100) : 0);
            if (width >= std::max(0x1p-42 * std::abs(region.lower[axis]), least)) axes |= 1U << axis;
        }
        return axes;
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
                   return !vanishes(integrand_->formula->expression(), integrand_->dimensions(), pieces_,
                                    leaf.region);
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
            if (saw_nothing) throw Halt{all_zero};
            throw Halt{.reason = most < effort_->left() / rule_.points()
                                     ? fmt::format("it did not converge within {} regions: {}", max_regions,
                                                   effort_->shortfall(integral))
                                     : effort_->out_of_budget(integral),
                       .voids_value = false};
        }
        parents.resize(taken);
        std::vector<Estimate> found = evaluate(children);
        if (integrand_->dimensions() > 1 && taken >= 16) temper(parents, found);
        for (std::size_t n = 0; n < children.size(); ++n) {
            // Where the integral of |f| does not shrink with the region, the errors of all cuts to come add
            // up.
            const double before = children[n].inherited[0];
            found[n].error *=
                1 + 1000 * std::pow(found[n].magnitude < before ? found[n].magnitude / before : 1, 4);
            (n < taken ? estimates_[parents[n]] : estimates_.emplace_back()) = found[n];
            (n < taken ? leaves_[parents[n]] : leaves_.emplace_back()) = children[n];
        }
    }

    /// Along a curved jump, the errors of a region's lines largely cancel. How far, the changes from parents
    /// to children show: a family's own, and in case that is small by luck, those of the whole round.
    void temper(std::span<const Index> parents, std::span<Estimate> children) const {
        struct Family {
            std::span<Estimate> members;
            double change;
            double error = 0;
        };
        std::vector<Family> families;
        double share = 0;
        for (const Index parent : parents) {
            Family& family = families.emplace_back(
                children.first(1U << std::popcount(estimates_[parent].axes)), estimates_[parent].value);
            children = children.subspan(family.members.size());
            for (const Estimate& member : family.members) {
                family.change -= member.value;
                family.error += member.error;
            }
            family.change = 3 * std::abs(family.change);
            share += (family.change < family.error ? family.change / family.error : 1) /
                     static_cast<double>(parents.size());
        }
        for (const auto& [members, change, error] : families) {
            for (Estimate& member : members)
                member.error *= member.is_rough && change < error ? std::max(change / error, share) : 1;
        }
    }

    std::string explain(const Balance& balance, const Integral& integral) const {
        if (balance.rounding >= balance.stuck + balance.doubt) return effort_->lost_in_rounding(integral);
        const auto found = std::ranges::max_element(estimates_, {}, [](const Estimate& estimate) {
            return estimate.doubt + (estimate.axes == 0 ? estimate.error : 0);
        });
        const Region& region = leaves_[found - estimates_.begin()].region;
        Coordinates point{};
        for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
            const Piece& piece = pieces_[region.piece[axis]];
            const double end = piece.power > 0 ? piece.origin : piece.scale * HUGE_VAL;
            point[axis] =
                !piece.is_plain() && region.lower[axis] < 1e-9 ? end : piece.at(region.lower[axis]).x;
        }
        return fmt::format("near {} it diverges, oscillates without end or is too singular: {}",
                           integrand_->describe(point), effort_->shortfall(integral));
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
    // Regions too many to cut get the lowest order, and then the highest that the budget allows.
    if (dimensions > 4 && std::ssize(regions) << dimensions > affordable(least_order) &&
        8 * std::ssize(regions) < affordable(least_order)) {
        if (Refinement(integrand, pieces, least_order, device, effort).run(regions, integral, false)) return;
        order = std::max(order, 12);
    }
    while (order > least_order && std::ssize(regions) > affordable(order) * 3 / 4) order -= 2;
    Refinement(integrand, pieces, order, device, effort).run(regions, integral);
}

}  // namespace undula::quadrature
