#pragma once

#include <string>

#include "core/formula.hpp"
#include "scattering/potential.hpp"

namespace undula::scattering {

/// A user's S-wave potential V(p, pp).
class MomentumFormula final : public Potential {
public:
    /// Throws InputError, which begins with `label`, unless the formula is finite and symmetric.
    MomentumFormula(Formula formula, std::string label);

    void tabulate(const Device& device, const Layout& layout) const override;
    /// A potential that ends gets a finite mesh, if `highest_momentum` lies on it.
    Scales scales(double highest_momentum) const;

private:
    double at(double p, double pp) const;

    Formula formula_;
    std::string label_;
};

}  // namespace undula::scattering
