// The part of Minimiser that moves a state along a symmetry of its model, to where the grid stops pulling.
#include <algorithm>
#include <cmath>
#include <utility>

#include "gpe/descent.hpp"
#include "gpe/minimiser.hpp"

namespace undula::gpe {

double Minimiser::slide_all(double tolerance, const Monitor& monitor) {
    // Even a pull far below the residual draws the steps after it.
    const double bearable = std::max(tolerance / 500, residual_ / 1000);
    double strongest = 0;
    for (Valley& valley : valleys_) {
        const double force = valley.is_open ? 0 : std::abs(pull(valley.symmetry));
        if (force <= bearable || slide(valley, bearable / 20, monitor)) continue;
        valley.is_open = true;
        strongest = std::max(strongest, force);
    }
    return strongest;
}

double Minimiser::pull(const Symmetry& symmetry) {
    constexpr double nudge = 1e-4;
    symmetry.apply(*hamiltonian_, nudge * symmetry.cell, *psi_, work_);
    double work = 0;
    double square = 0;
    for (int j = 0; j < psi_->count(); ++j) {
        const auto sums = integrate(Displacement{operator_on(j, *psi_, linear_), group(j).mu, work_[j]});
        work += sums[Displacement::work];
        square += sums[Displacement::square];
    }
    const bool has_the_symmetry = square < 1e-8 * nudge * nudge * mass_;
    return has_the_symmetry ? 0 : work / std::sqrt(square * mass_);
}

/// The secant method, kept downhill. The pull comes from the highest modes, which a few steps settle.
bool Minimiser::slide(Valley& valley, double goal, const Monitor& monitor) {
    const Symmetry& symmetry = valley.symmetry;
    double force = pull(symmetry);
    double travel = 0;
    double longest = symmetry.cell / 8;
    for (int trial = 0; trial < 12 && std::abs(force) > goal; ++trial) {
        // A droplet that starts on a crest, as a symmetric one may, is kept there.
        const double newton = valley.stiffness == 0 ? HUGE_VAL : -force / valley.stiffness;
        const bool is_on_crest = symmetry.axis && std::abs(travel + newton) < symmetry.cell / 50;
        const double amount = valley.stiffness > 0 || is_on_crest ? std::clamp(newton, -longest, longest)
                                                                  : std::copysign(longest, -force);
        const bool is_too_far = symmetry.axis && std::abs(travel + amount) > symmetry.cell;
        symmetry.apply(*hamiltonian_, is_too_far ? -travel : amount, *psi_, *psi_);
        travel += amount;
        begin_afresh();
        for (int n = 0; n < 10; ++n) {
            if (!monitor(n == 0 ? residual_ : take_residual(), false)) break;
            step();
        }
        if (is_too_far) return false;
        const double earlier = std::exchange(force, pull(symmetry));
        valley.stiffness = (force - earlier) / amount;
        longest = std::min(2 * longest, symmetry.axis ? symmetry.cell / 4 : symmetry.cell);
    }
    return true;
}

}  // namespace undula::gpe
