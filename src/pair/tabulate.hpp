#pragma once

#include <span>
#include <vector>

#include "pair/curve.hpp"
#include "pair/density.hpp"
#include "pair/gas.hpp"

namespace undula::pair {

/// Two atoms, by their places among the densities.
struct Couple {
    int a = 0;
    int b = 0;

    auto operator<=>(const Couple&) const = default;
};

struct Tabulated {
    Curve curve;
    /// An estimate for each part, in hartree. Rounding adds some 1e-13 of the largest part, and below 0.05
    /// bohr the error may grow as 1/R.
    double error;
};

/// The whole curves of many pairs, on the profiles' device. It halves the stretches of distance on which the
/// slopes are not resolved, those of all pairs at once. The cost does not depend on how many distances are
/// read.
std::vector<Tabulated> tabulate(const Profiles& profiles, std::span<const Couple> couples, Correlation form,
                                double tolerance);

}  // namespace undula::pair
