// Restricted Hartree-Fock for a spherical atom or ion, at the limit of the basis.
#pragma once

#include <cstdint>

#include "pair/density.hpp"
#include "pair/species.hpp"

namespace undula::pair {

/// The ground term by Hund's rules, or the average over the configuration.
enum class Term : std::uint8_t { hund, average };

struct HartreeFock {
    double energy;
    double top_orbital;  ///< The highest orbital energy.
    Density density;
};

/// The radial basis has so many elements of that degree. Throws RunError if it does not converge, or the last
/// electron is not bound.
HartreeFock solve_hartree_fock(const Species& species, Term term, int elements = 10, int degree = 17);

}  // namespace undula::pair
