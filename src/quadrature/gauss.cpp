#include "quadrature/gauss.hpp"

#include <cmath>

#include "core/portable.hpp"

namespace undula::quadrature {

/// Newton's method on P_n(cos theta). The angle gives the nodes near 0 their full relative precision.
std::vector<Node> gauss_legendre(int points) {
    std::vector<Node> nodes(points);
    for (int j = 0; 2 * j < points; ++j) {
        double theta = pi * (j + 0.75) / (points + 0.5);
        double slope = 0;  // of P_n by theta
        for (int pass = 0; pass < 5; ++pass) {
            const double drop = 2 * std::pow(std::sin(theta / 2), 2);  // 1 - cos theta
            double value = 1;
            double rise = 0;  // P_n - P_(n-1)
            for (int n = 0; n < points; ++n) {
                rise = (n * rise - (2 * n + 1) * drop * value) / (n + 1);
                value += rise;
            }
            slope = points * (rise - drop * value) / std::sin(theta);
            theta -= value / slope;
        }
        const double x = std::pow(std::sin(theta / 2), 2);
        nodes[j] = {.x = x, .weight = 1 / (slope * slope)};
        nodes[points - 1 - j] = {.x = 1 - x, .weight = nodes[j].weight};
    }
    return nodes;
}

}  // namespace undula::quadrature
