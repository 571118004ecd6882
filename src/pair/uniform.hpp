// Sokurov's route: both double integrals, cut off by bounds on their tails, on uniform grids that are
// doubled.
#pragma once

#include <span>

#include "pair/tabulate.hpp"
#include "quadrature/effort.hpp"

namespace undula::pair {

struct UniformParts {
    Parts parts;
    double error = 0;
    Index evaluations = 0;
};

/// One distance. `options` give the rule, the tolerance as `atol`, and the budget of each integral.
/// Throws quadrature::Halt.
UniformParts integrate_uniformly(std::span<const Density> densities, const Profiles& profiles,
                                 const Couple& couple, double distance, Correlation form,
                                 const IntegrateOptions& options);

}  // namespace undula::pair
