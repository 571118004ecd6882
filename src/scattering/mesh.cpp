#include "scattering/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "quadrature/gauss.hpp"
#include "scattering/jost.hpp"

namespace undula::scattering {

Mesh::Mesh(const MeshRule& rule) : rule_(rule) {
    const bool is_finite = rule.kind == MeshRule::Kind::finite;
    for (const auto& [x, weight] : quadrature::gauss_legendre(rule.points)) {
        const double p = is_finite ? 1 - x : 1 / std::tan(pi / 2 * x);
        momenta_.push_back(rule.scale * p);
        weights_.push_back(rule.scale * weight * (is_finite ? 1 : pi / 2 * (1 + p * p)));
    }
}

double Mesh::clearance(double k) const {
    const auto below = std::ranges::lower_bound(momenta_, k, std::greater());
    return std::min(below == momenta_.end() ? 1 : k / *below - 1,
                    below == momenta_.begin() ? 1 : 1 - k / below[-1]);
}

double Mesh::on_shell_weight(double k) const {
    double sum = rule_.kind == MeshRule::Kind::finite ? std::atanh(k / rule_.scale) / k : 0;
    for (std::size_t n = 0; n < momenta_.size(); ++n)
        sum -= weights_[n] / ((k - momenta_[n]) * (k + momenta_[n]));
    return k * k * sum;
}

std::vector<bool> needs_finer_mesh(const MeshRule& rule, std::span<const double> momenta) {
    const Mesh mesh(rule);
    const Mesh finer({.kind = rule.kind, .points = rule.points + 1, .scale = rule.scale});
    std::vector<bool> needs;
    bool finer_serves_all = !rule.is_given;
    for (const double k : momenta) {
        needs.push_back(mesh.clearance(k) < std::min(least_clearance, finer.clearance(k)));
        finer_serves_all = finer_serves_all && finer.clearance(k) >= least_clearance;
    }
    if (finer_serves_all && std::ranges::count(needs, true) > 0) needs.assign(needs.size(), true);
    return needs;
}

double clear_threshold_momentum(const MeshRule& rule, double k) {
    const Mesh mesh(rule);
    double best = k;
    double widest = 0;
    for (int trial = 0; trial < 32; ++trial) {
        const double first = k * (1 + trial / 128.0);
        double clearance = 1;
        for (int n = 1; n <= threshold_points; ++n)
            clearance = std::min(clearance, mesh.clearance(n * first));
        if (clearance > widest) best = first;
        widest = std::max(widest, clearance);
    }
    return best;
}

}  // namespace undula::scattering
