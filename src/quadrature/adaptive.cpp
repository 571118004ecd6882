#include "quadrature/adaptive.hpp"

#include <algorithm>
#include <cmath>

#include "quadrature/ends.hpp"
#include "quadrature/refinement.hpp"
#include "quadrature/survey.hpp"

namespace undula::quadrature {
namespace {

constexpr int least_order = 8;

/// The most regions that a formula's breaks may make, and then its peaks.
constexpr Index max_for_breaks = 10'000;
constexpr Index max_for_peaks = 20'000;

/// High orders pay at tight tolerances, as far as the budget allows a few rounds of cuts. The tables go by
/// the number of dimensions.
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

}  // namespace

void adapt(const Integrand& integrand, const std::vector<Limits>& limits, const Device& device,
           Effort& effort, Integral& integral) {
    const int dimensions = integrand.dimensions();
    int order = choose_order(dimensions, effort);
    const auto affordable = [&](int with_order) {
        return effort.left() / RegionRule::points_of(with_order, dimensions);
    };
    const auto cuts =
        find_cuts(integrand, limits, std::min<Index>(affordable(least_order) / 2, max_for_breaks));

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
                      std::min<Index>(affordable(least_order) / 4, max_for_peaks), regions);
    // Where the budget cannot halve every region, only a higher order helps. The lowest, which costs little,
    // goes first.
    if (dimensions > 4 && std::ssize(regions) << dimensions > affordable(least_order) &&
        8 * std::ssize(regions) < affordable(least_order)) {
        if (Refinement(integrand, pieces, least_order, device, effort).run(regions, integral, false)) return;
        order = std::max(order, 12);
    }
    while (order > least_order && std::ssize(regions) > affordable(order) * 3 / 4) order -= 2;
    Refinement(integrand, pieces, order, device, effort).run(regions, integral);
}

}  // namespace undula::quadrature
