#pragma once

#include <string>

#include "core/formula.hpp"
#include "scattering/potential.hpp"

namespace undula::scattering {

/// A user's S-wave potential V(p, pp).
class MomentumFormula final : public Potential {
public:
    /// Throws InputError, which begins with `label`, unless the formula is finite and symmetric.
    MomentumFormula(Formula formula, std::string label, double highest_momentum);

    void tabulate(const Device& device, const Layout& layout) const override;
    /// Higher nodes would add more rounding error than they take off the integral's.
    double horizon() const override;
    /// A potential that ends gets a finite mesh, if the highest momentum lies on it.
    Scales scales() const;

private:
    double at(double p, double pp) const;

    Formula formula_;
    std::string label_;
    double highest_;
    double typical_;  ///< The momentum at which the potential does the most to a phase.
};

}  // namespace undula::scattering
