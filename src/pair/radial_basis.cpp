#include "pair/radial_basis.hpp"

#include <algorithm>
#include <cmath>

#include "quadrature/gauss.hpp"

namespace undula::pair {

RadialBasis::RadialBasis(int z, double wall, int elements, int degree)
    : degree_(degree),
      rule_(quadrature::gauss_lobatto(degree + 1)),
      barycentric_(degree + 1, 1),
      edges_(elements + 1) {
    for (int j = 0; j <= degree; ++j) {
        for (int k = 0; k <= degree; ++k) barycentric_[j] /= k == j ? 1 : rule_[j].x - rule_[k].x;
    }
    for (int e = 0; e <= elements; ++e) edges_[e] = (std::pow(1 + z * wall, 1.0 * e / elements) - 1) / z;
    for (int i = 1; i < elements * degree; ++i) {
        const int e = i / degree;
        const double width = edges_[e + 1] - edges_[e];
        const quadrature::Node& node = rule_[i % degree];
        radii_.push_back(edges_[e] + width * node.x);
        root_weights_.push_back(
            std::sqrt(node.weight * (i % degree == 0 ? edges_[e + 1] - edges_[e - 1] : width)));
    }
}

Matrix RadialBasis::laplacian(int k) const {
    // Of each shape at each node, times the root of the node's weight.
    Matrix slopes(degree_ + 1, degree_ + 1);
    for (int node = 0; node <= degree_; ++node) {
        for (int j = 0; j <= degree_; ++j) {
            if (j == node) continue;
            slopes(node, j) = std::sqrt(rule_[node].weight) * barycentric_[j] / barycentric_[node] /
                              (rule_[node].x - rule_[j].x);
            slopes(node, node) -= slopes(node, j);
        }
    }
    const Matrix stiffness = transposed_product(slopes, slopes);
    Matrix result(size(), size());
    for (int e = 0; e + 1 < std::ssize(edges_); ++e) {
        const int first = e * degree_ - 1;
        for (int i = std::max(first, 0); i < std::min(first + degree_ + 1, size()); ++i) {
            for (int j = std::max(first, 0); j < std::min(first + degree_ + 1, size()); ++j)
                result(i, j) += stiffness(i - first, j - first) /
                                ((edges_[e + 1] - edges_[e]) * root_weights_[i] * root_weights_[j]);
        }
    }
    for (int i = 0; i < size(); ++i) result(i, i) += k * (k + 1) / (radii_[i] * radii_[i]);
    return result;
}

Matrix RadialBasis::multipole(int k) const {
    Matrix result = inverse(laplacian(k));
    for (int i = 0; i < size(); ++i) {
        for (int j = 0; j <= i; ++j) {
            const double product = radii_[i] * radii_[j];
            result(j, i) = result(i, j) =
                (2 * k + 1) * result(i, j) / (product * root_weights_[i] * root_weights_[j]) +
                std::pow(product / (wall() * wall()), k) / wall();
        }
    }
    return result;
}

RadialBasis::Interpolation RadialBasis::interpolation(double r) const {
    const auto e =
        static_cast<int>(std::upper_bound(edges_.begin() + 1, edges_.end() - 1, r) - edges_.begin()) - 1;
    const double x = (r - edges_[e]) / (edges_[e + 1] - edges_[e]);
    const int start = e * degree_ - 1;
    Interpolation result{.first = std::max(start, 0), .shares = {}};
    for (int i = result.first; i < std::min(start + degree_ + 1, size()); ++i) {
        double share = barycentric_[i - start] / (root_weights_[i] * r);
        for (int k = 0; k <= degree_; ++k) share *= k == i - start ? 1 : x - rule_[k].x;
        result.shares.push_back(share);
    }
    return result;
}

}  // namespace undula::pair
