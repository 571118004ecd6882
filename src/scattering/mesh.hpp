#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace undula::scattering {

/// Gauss-Legendre nodes x on [0, 1] become p = scale x, or p = scale tan(pi x/2).
struct MeshRule {
    enum class Kind : std::uint8_t { finite, tangent };

    Kind kind = Kind::finite;
    int points = 0;
    double scale = 0;
    /// Whether `points` is the user's, so that only the momenta that need it may get one more.
    bool is_given = false;
};

class Mesh {
public:
    explicit Mesh(const MeshRule& rule);

    /// From the highest down.
    const std::vector<double>& momenta() const { return momenta_; }
    const std::vector<double>& weights() const { return weights_; }

    /// The distance to the nearest node, relative to it. Rounding errors grow as its inverse square.
    double clearance(double k) const;
    /// The weight, over the mass, of the on-shell point that turns the sum into a principal value.
    double on_shell_weight(double k) const;

private:
    MeshRule rule_;
    std::vector<double> momenta_;
    std::vector<double> weights_;
};

inline constexpr double least_clearance = 1e-3;

/// For each momentum, whether it takes the mesh with one more point, whose nodes lie between this one's.
std::vector<bool> needs_finer_mesh(const MeshRule& rule, std::span<const double> momenta);

/// `k` or a little more, such that all the momenta of `effective_range` share this mesh.
double clear_threshold_momentum(const MeshRule& rule, double k);

}  // namespace undula::scattering
