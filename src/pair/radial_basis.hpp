// Gauss-Lobatto finite elements for radial functions P that vanish at 0 and at a wall. The unknowns are
// u_i = sqrt(w_i) P(r_i), so the overlap is the identity and a potential is diagonal.
#pragma once

#include <span>
#include <vector>

#include "core/dense.hpp"
#include "quadrature/node.hpp"

namespace undula::pair {

class RadialBasis {
public:
    /// The elements grow geometrically, from the size of the core of a nucleus of charge z.
    RadialBasis(int z, double wall, int elements, int degree);

    int size() const { return static_cast<int>(radii_.size()); }
    double radius(int i) const { return radii_[i]; }
    double wall() const { return edges_.back(); }

    /// -d²/dr² + k(k + 1)/r².
    Matrix laplacian(int k) const;
    /// r<^k / r>^(k + 1) between two products u_i u'_i, from Poisson's equation.
    Matrix multipole(int k) const;

    /// P(r)/r is the sum of `shares` times the unknowns from `first` on.
    struct Interpolation {
        int first;
        std::vector<double> shares;
    };
    Interpolation interpolation(double r) const;

private:
    int degree_;
    std::vector<quadrature::Node> rule_;
    std::vector<double> barycentric_;  ///< Lagrange's denominators, inverted.
    std::vector<double> edges_;
    std::vector<double> radii_;
    std::vector<double> root_weights_;
};

}  // namespace undula::pair
