#pragma once

#include <span>
#include <vector>

#include "quadrature/node.hpp"

namespace undula::quadrature {

/// The Gauss-Legendre rule on [0, 1], from the lowest node up.
std::vector<Node> gauss_legendre(int points);

/// The Gauss-Lobatto rule on [0, 1], whose first and last nodes are the ends.
std::vector<Node> gauss_lobatto(int points);

/// The Legendre polynomial moved to [0, 1], with a mean square of 1.
double unit_legendre(int degree, double x);

/// The polynomial that is 1 at node j and 0 at the others.
double cardinal(std::span<const Node> nodes, std::size_t j, double x);

}  // namespace undula::quadrature
