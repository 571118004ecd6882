// The motions that leave a model as it is: shifts along an axis, and turns about z.
#pragma once

#include <optional>
#include <vector>

#include "gpe/hamiltonian.hpp"

namespace undula::gpe {

struct Symmetry {
    std::optional<int> axis;  ///< Of a shift; a turn has none.
    double cell = 0;          ///< The distance or the angle that moves a cloud's rim by about one spacing.

    /// By Fourier interpolation. `to` may be `from`.
    void apply(Hamiltonian<double>& hamiltonian, double amount, const State<double>& from,
               State<double>& to) const;
};

/// Those of the model at time `t`. A potential that is not a formula is taken to have none.
std::vector<Symmetry> symmetries_of(const Grid& grid, const Model& model, double t);

}  // namespace undula::gpe
