#include "quadrature/gauss.hpp"

#include <cmath>
#include <utility>

#include "core/portable.hpp"

namespace undula::quadrature {
namespace {

/// P_n and P_(n-1) on [-1, 1].
std::pair<double, double> legendre(int degree, double z) {
    double value = 1;
    double lower = 0;
    for (int n = 0; n < degree; ++n)
        lower = std::exchange(value, ((2 * n + 1) * z * value - n * lower) / (n + 1));
    return {value, lower};
}

}  // namespace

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

/// Newton's method on z P_n - P_(n-1), which vanishes at the ends and where P_n is level.
std::vector<Node> gauss_lobatto(int points) {
    const int degree = points - 1;
    std::vector<Node> nodes(points);
    for (int j = 0; j < points; ++j) {
        double z = -std::cos(pi * j / degree);
        for (int pass = 0; pass < 8; ++pass) {
            const auto [value, lower] = legendre(degree, z);
            z -= (z * value - lower) / (points * value);
        }
        nodes[j] = {.x = (1 + z) / 2,
                    .weight = 1 / (degree * points * std::pow(legendre(degree, z).first, 2))};
    }
    return nodes;
}

double unit_legendre(int degree, double x) {
    return std::sqrt(2 * degree + 1) * legendre(degree, 2 * x - 1).first;
}

double cardinal(std::span<const Node> nodes, std::size_t j, double x) {
    double value = 1;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (k != j) value *= (x - nodes[k].x) / (nodes[j].x - nodes[k].x);
    }
    return value;
}

}  // namespace undula::quadrature
