#include "quadrature/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "quadrature/survey.hpp"

namespace undula::quadrature {
namespace {

/// Nodes that have seen only the foot of a peak find a small error, which is not small beside the integral of
/// |f|. So for its first regions, the work goes on until it is.
constexpr Index search_regions = 512;
constexpr double search_tolerance = 1e-3;
/// Pure noise has an error as large as itself. One far larger is never accepted, however small the integral.
constexpr double max_error = 10;

/// A round aims a little below the error that is allowed, for the children have errors too. Leaves far below
/// the worst wait, in case the goal moves.
constexpr double aim = 0.7;
constexpr double least_share_of_worst = 0.01;

/// Fewer families than this are no sample of a round.
constexpr std::size_t least_to_temper = 16;

}  // namespace

int Refinement::Leaf::count_children() const {
    return 1 << std::popcount(found.axes);
}

/// Appends the halves, on each axis that is worth it.
void Refinement::Leaf::bear(std::vector<Leaf>& children) const {
    const std::size_t first = children.size();
    Leaf& heir = children.emplace_back(*this);
    if (heir.generation++ % 4 == 0) heir.inherited = {inherited[1], found.magnitude};
    for (int axis = 0; axis < max_dimensions; ++axis) {
        if ((found.axes >> axis & 1U) == 0) continue;
        const double middle = std::midpoint(region.lower[axis], region.upper[axis]);
        for (std::size_t n = first, end = children.size(); n < end; ++n) {
            children.push_back(children[n]);
            children[n].region.upper[axis] = children.back().region.lower[axis] = middle;
        }
    }
}

/// Where the integral of |f| does not shrink with the region, the errors of all cuts to come add up. The
/// factor is 1 on a regular integrand, and at a pole it is the thousand halvings that doubles allow.
void Refinement::Leaf::allow_for_slow_decay() {
    const double kept = found.magnitude < inherited[0] ? found.magnitude / inherited[0] : 1;
    found.error *= 1 + 1000 * std::pow(kept, 4);
}

Refinement::Refinement(const Integrand& integrand, std::vector<Piece> pieces, int order, const Device& device,
                       Effort& effort)
    : integrand_(&integrand),
      pieces_(std::move(pieces)),
      rule_(integrand, pieces_, order, device, effort.left()),
      threads_(device.threads()),
      effort_(&effort) {}

bool Refinement::run(const std::vector<Region>& regions, Integral& integral, bool may_cut) {
    if (std::ssize(regions) * rule_.points() > effort_->left()) throw effort_->out_of_budget(integral);
    leaves_.resize(regions.size());
    std::ranges::transform(regions, leaves_.begin(), [](const Region& region) { return Leaf{region}; });
    evaluate(leaves_);
    const Index search = std::min(effort_->spent() + search_regions * rule_.points(), effort_->budget() / 4);
    while (true) {
        const Balance balance = take_balance();
        integral.value = balance.value;
        integral.error = balance.curable + balance.floor();
        const double goal = effort_->goal(balance.value);
        const bool is_searching = effort_->spent() < search;
        const bool is_blind =
            balance.magnitude == 0 && (integrand_->formula ? may_not_vanish() : is_searching);
        // A goal below the floor cannot be met, but the value is still made as good as it can be.
        double allowed = balance.floor() > goal ? balance.floor() : goal - balance.floor();
        allowed = std::min(allowed, (is_searching ? search_tolerance : max_error) * balance.magnitude);
        if (!is_blind && balance.curable <= allowed) {
            if (*integral.error > goal || balance.stuck > max_error * balance.magnitude)
                throw at_the_floor(balance, integral);
            return true;
        }
        if (!may_cut) return false;
        if (!cut(worst(balance, is_blind ? -1 : allowed))) throw exhausted(balance, integral);
    }
}

void Refinement::evaluate(std::span<Leaf> leaves) {
    std::vector<Region> regions;
    for (; !leaves.empty(); leaves = leaves.subspan(regions.size())) {
        regions.resize(std::min<Index>(rule_.batch(), std::ssize(leaves)));
        std::ranges::transform(leaves.first(regions.size()), regions.begin(), &Leaf::region);
        effort_->spend(std::ssize(regions) * rule_.points());
        const std::vector<Estimate> found = rule_.apply(regions);
        const int threads = threads_for_items(std::ssize(found), 50 * integrand_->cost(), threads_);
        parallel_for(threads, std::ssize(found), [&](Index n, int) {
            leaves[n].found = found[n];
            leaves[n].found.axes &= divisible_axes(regions[n]);
            if (integrand_->formula) allow_for_rounding(leaves[n]);
        });
        effort_->report();
    }
}

/// No cut cures an error that the formula's own rounding explains. A little of that is noise, which averages
/// out. Where few digits are left, it is a staircase, which a rule would integrate all too well.
void Refinement::allow_for_rounding(Leaf& leaf) const {
    const auto blur_at = [&](double share) {
        Coordinates point{};
        double volume = 1;
        for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
            const double width = leaf.region.upper[axis] - leaf.region.lower[axis];
            const Node node =
                pieces_[leaf.region.piece[axis]].at(leaf.region.lower[axis] + (share + 0.031 * axis) * width);
            point[axis] = node.x;
            volume *= node.weight * width;
        }
        return volume * integrand_->blur(point);
    };
    Estimate& found = leaf.found;
    const double gross = 1e-6 * found.magnitude;
    double blur = blur_at(0.309);
    if (blur > std::min(gross, found.error))
        blur = std::min(blur, blur_at(0.618));  // the first may lie by a pole
    // The bound has no end where a tail has cancelled to 0, but what was lost is like what is left beside it.
    leaf.blur = blur > gross ? std::min(blur, max_error * found.magnitude) : 0;
    if (found.error > blur || (blur <= gross && !found.is_rough)) return;
    found.noise = std::hypot(found.noise, std::exchange(found.error, 0));
}

/// Cutting stops at a thousand roundings of t, and short of where a law takes over, since that was not tried
/// in corners.
unsigned Refinement::divisible_axes(const Region& region) const {
    constexpr double narrow = 1e-12;
    unsigned axes = 0;
    for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
        const Piece& piece = pieces_[region.piece[axis]];
        const double width = region.upper[axis] - region.lower[axis];
        double least = std::max(0x1p-42 * std::abs(region.lower[axis]), 1e-290);
        if (!piece.is_plain() && width < narrow) least = std::max({least, 1e3 * piece.unsampled(), 1e-100});
        if (width >= least) axes |= 1U << axis;
    }
    return axes;
}

Refinement::Balance Refinement::take_balance() const {
    Balance balance;
    long double value = 0;
    long double squares = 0;
    for (const Leaf& leaf : leaves_) {
        const Estimate& found = leaf.found;
        value += found.value;
        squares += static_cast<long double>(found.noise) * found.noise;
        balance.magnitude += found.magnitude;
        balance.doubt += found.doubt;
        balance.blur += leaf.blur;
        (found.axes == 0 ? balance.stuck : balance.curable) += found.error;
        if (found.axes != 0) balance.largest = std::max(balance.largest, found.error);
    }
    if (!std::isfinite(balance.magnitude)) throw Halt(Outcome::undefined, "the sum is not finite");
    balance.value = static_cast<double>(value);
    balance.rounding = static_cast<double>(std::sqrt(squares)) + 0x1p-50 * balance.magnitude;
    return balance;
}

bool Refinement::may_not_vanish() const {
    return std::ranges::any_of(leaves_, [&](const Leaf& leaf) {
        return !vanishes(integrand_->formula->expression(), integrand_->dimensions(), pieces_, leaf.region);
    });
}

/// The fewest leaves that hold the excess, the worst first. With no error anywhere and less allowed, all.
std::vector<Index> Refinement::worst(const Balance& balance, double allowed) const {
    std::vector<std::pair<double, Index>> ranking;
    for (Index n = 0; n < std::ssize(leaves_); ++n) {
        const Estimate& found = leaves_[n].found;
        if (found.axes != 0 && found.error >= least_share_of_worst * balance.largest)
            ranking.emplace_back(-found.error, n);
    }
    std::ranges::sort(ranking);
    std::vector<Index> chosen;
    for (double left = balance.curable; chosen.size() < ranking.size() && left > aim * allowed;) {
        left += ranking[chosen.size()].first;
        chosen.push_back(ranking[chosen.size()].second);
    }
    return chosen;
}

/// Replaces as many of these leaves by their children as the budget allows, and returns whether that is any.
bool Refinement::cut(std::span<const Index> chosen) {
    const Index most = std::min(effort_->left() / rule_.points(), max_regions - std::ssize(leaves_));
    std::vector<Leaf> children;
    std::size_t taken = 0;
    while (taken < chosen.size() && std::ssize(children) + leaves_[chosen[taken]].count_children() <= most)
        leaves_[chosen[taken++]].bear(children);
    evaluate(children);
    if (integrand_->dimensions() > 1 && taken >= least_to_temper) temper(chosen.first(taken), children);
    for (Leaf& child : children) child.allow_for_slow_decay();
    for (std::size_t n = 0; n < taken; ++n) leaves_[chosen[n]] = children[n];
    leaves_.insert(leaves_.end(), children.begin() + static_cast<Index>(taken), children.end());
    return taken > 0;
}

/// Along a curved jump, the errors of a region's lines largely cancel. How far, the changes from parents to
/// children show: a family's own, and in case that is small by luck, those of the whole round.
void Refinement::temper(std::span<const Index> parents, std::span<Leaf> children) const {
    constexpr double margin = 3;
    struct Family {
        std::span<Leaf> members;
        double share;  ///< Of its members' errors that the change bears out.
    };
    std::vector<Family> families;
    families.reserve(parents.size());
    double mean_share = 0;
    for (const Index parent : parents) {
        const std::span<Leaf> members = children.first(leaves_[parent].count_children());
        children = children.subspan(members.size());
        double change = leaves_[parent].found.value;
        double error = 0;
        for (const Leaf& member : members) {
            change -= member.found.value;
            error += member.found.error;
        }
        change = margin * std::abs(change);
        families.push_back({members, change < error ? change / error : 1});
        mean_share += families.back().share / static_cast<double>(parents.size());
    }
    for (const auto& [members, share] : families) {
        for (Leaf& member : members)
            member.found.error *= member.found.is_rough ? std::max(share, mean_share) : 1;
    }
}

Halt Refinement::exhausted(const Balance& balance, const Integral& integral) const {
    if (balance.magnitude == 0) return saw_only_zeros();
    if (max_regions - std::ssize(leaves_) >= effort_->left() / rule_.points())
        return effort_->out_of_budget(integral);
    return {Outcome::missed, fmt::format("it did not converge within {} regions: {}; allow a larger error",
                                         max_regions, effort_->shortfall(integral))};
}

Halt Refinement::at_the_floor(const Balance& balance, const Integral& integral) const {
    const double singular = balance.stuck + balance.doubt;
    if (balance.rounding >= singular + balance.blur) return effort_->lost_in_rounding(integral);
    const auto worst = std::ranges::max_element(leaves_, {}, [](const Leaf& leaf) {
        return leaf.blur + leaf.found.doubt + (leaf.found.axes == 0 ? leaf.found.error : 0);
    });
    return {Outcome::missed,
            fmt::format("near {} {}: {}", describe(worst->region),
                        balance.blur > singular
                            ? "the formula loses its digits to cancellation, and needs rewriting"
                            : "it diverges, oscillates without end or is too singular",
                        effort_->shortfall(integral))};
}

/// By its lower corner, or by the end that it nearly touches.
std::string Refinement::describe(const Region& region) const {
    Coordinates point{};
    for (int axis = 0; axis < integrand_->dimensions(); ++axis) {
        const Piece& piece = pieces_[region.piece[axis]];
        const double end = piece.power > 0 ? piece.origin : piece.scale * HUGE_VAL;
        point[axis] = !piece.is_plain() && region.lower[axis] < 1e-9 ? end : piece.at(region.lower[axis]).x;
    }
    return integrand_->describe(point);
}

}  // namespace undula::quadrature
