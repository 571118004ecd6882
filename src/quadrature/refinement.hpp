// Globally adaptive cubature in rounds, each of which cuts all the regions that are worth it.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "quadrature/effort.hpp"
#include "quadrature/region_rule.hpp"

namespace undula::quadrature {

inline constexpr Index max_regions = 1 << 21;

class Refinement {
public:
    Refinement(const Integrand& integrand, std::vector<Piece> pieces, int order, const Device& device,
               Effort& effort);

    /// Keeps `integral` up to date, and returns whether it met the goal. If it may cut, it either does or
    /// throws Halt.
    bool run(const std::vector<Region>& regions, Integral& integral, bool may_cut = true);

private:
    struct Leaf {
        Region region;
        Estimate found;
        double blur = 0;  ///< What a formula that cancels leaves in doubt.
        int generation = 0;
        /// The magnitudes of two ancestors, the first from five to eight generations back.
        std::array<double, 2> inherited{HUGE_VAL, HUGE_VAL};

        int count_children() const;
        void bear(std::vector<Leaf>& children) const;
        void allow_for_slow_decay();
    };

    /// Over all leaves.
    struct Balance {
        double value = 0;
        double magnitude = 0;
        double curable = 0;
        double stuck = 0;  ///< In regions too small to cut.
        double rounding = 0;
        double doubt = 0;
        double blur = 0;
        double largest = 0;  ///< Of the curable errors.

        double floor() const { return stuck + rounding + doubt + blur; }
    };

    void evaluate(std::span<Leaf> leaves);
    void allow_for_rounding(Leaf& leaf) const;
    unsigned divisible_axes(const Region& region) const;
    Balance take_balance() const;
    bool may_not_vanish() const;
    std::vector<Index> worst(const Balance& balance, double allowed) const;
    bool cut(std::span<const Index> chosen);
    void temper(std::span<const Index> parents, std::span<Leaf> children) const;
    std::string describe(const Region& region) const;
    Halt exhausted(const Balance& balance, const Integral& integral) const;
    Halt at_the_floor(const Balance& balance, const Integral& integral) const;

    const Integrand* integrand_;
    std::vector<Piece> pieces_;
    RegionRule rule_;
    int threads_;
    Effort* effort_;
    std::vector<Leaf> leaves_;
};

}  // namespace undula::quadrature
