// Finds how an integrand behaves at the ends of its axes, and the changes of variable that make it regular.
#pragma once

#include <vector>

#include "quadrature/effort.hpp"
#include "quadrature/integrand.hpp"
#include "quadrature/region.hpp"

namespace undula::quadrature {

/// The pieces of each axis, given its cuts in rising order, limits included. It samples lines towards each
/// cut, with at most a quarter of the budget, and throws Halt if the integral diverges there.
std::vector<std::vector<Piece>> make_pieces(const Integrand& integrand,
                                            const std::vector<std::vector<double>>& cuts, Effort& effort);

}  // namespace undula::quadrature
