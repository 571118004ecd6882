#pragma once

#include <vector>

namespace undula::quadrature {

struct Node {
    double x = 0;
    double weight = 0;
};

/// The Gauss-Legendre rule on [0, 1], from the lowest node up.
std::vector<Node> gauss_legendre(int points);

}  // namespace undula::quadrature
