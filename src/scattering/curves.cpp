#include "scattering/curves.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace undula::scattering {
namespace {

using Panel = std::pair<double, double>;

/// A phase goes as the root of the energy, so the panels grow geometrically.
std::vector<Panel> first_panels(const Curves::Domain& domain) {
    const double span = std::log(domain.highest) - std::log(domain.lowest);
    const int count = 1 + static_cast<int>(span / 0.9);
    std::vector<Panel> panels;
    for (int n = 1; n <= count; ++n) {
        panels.emplace_back(
            n == 1 ? domain.lowest : panels.back().second,
            n == count ? domain.highest : std::exp(std::log(domain.lowest) + span * n / count));
    }
    return panels;
}

/// From the values at the nodes and at the two edges. Returns whether the series has converged; the edges
/// show a step that lies outside all the nodes.
bool add_series(const double* values, double tolerance, std::vector<double>& all) {
    constexpr int terms = Curves::terms;
    std::array<double, terms> series{};
    for (int order = 0; order < terms; ++order) {
        for (int j = 0; j < terms; ++j) series[order] += chebyshev_share(order, j, terms) * values[j];
    }
    all.insert(all.end(), series.begin(), series.end());
    const auto miss = [&](double x, double value) {
        return std::abs(chebyshev_sum<terms>(series.data(), x).value - value);
    };
    return std::abs(series[terms - 1]) + std::abs(series[terms - 2]) + std::abs(series[terms - 3]) <
               tolerance &&
           miss(-1, values[terms]) + miss(1, values[terms + 1]) < 4 * tolerance;
}

}  // namespace

bool Curves::pay(const Domain& domain) {
    return domain.count > 2 * terms && domain.highest > (1 + 1e-9) * domain.lowest &&
           domain.count > 2 * terms * std::ssize(first_panels(domain));
}

Curves::Curves(const Device& device, const Domain& domain, double tolerance, const Solve& solve)
    : edges_(device, 0), coefficients_(device, 0) {
    const double narrowest = 2 * terms * (domain.highest - domain.lowest) / static_cast<double>(domain.count);

    std::map<double, std::vector<double>> done;  // by upper edge
    for (std::vector<Panel> open = first_panels(domain); !open.empty();) {
        std::vector<double> nodes;
        for (const auto& [from, to] : open) {
            for (int j = 0; j < terms; ++j)
                nodes.push_back((to + from + (to - from) * chebyshev_node(j, terms)) / 2);
            nodes.insert(nodes.end(), {from, to});
        }
        const std::vector<double> values = solve(nodes);
        curves_ = static_cast<int>(values.size() / nodes.size());

        std::vector<Panel> halves;
        for (std::size_t panel = 0; panel < open.size(); ++panel) {
            std::vector<double> series;
            bool has_converged = true;
            for (int curve = 0; curve < curves_; ++curve)
                has_converged &=
                    add_series(&values[curve * nodes.size() + panel * (terms + 2)], tolerance, series);
            const auto [from, to] = open[panel];
            if (!has_converged && to - from > narrowest) {
                halves.insert(halves.end(), {{from, (from + to) / 2}, {(from + to) / 2, to}});
                continue;
            }
            if (!has_converged) std::ranges::fill(series, NAN);
            has_gaps_ |= !has_converged;
            done[to] = std::move(series);
        }
        open = std::move(halves);
    }

    std::vector<double> edges{domain.lowest};
    std::vector<double> coefficients;
    for (const auto& [edge, series] : done) {
        edges.push_back(edge);
        coefficients.insert(coefficients.end(), series.begin(), series.end());
    }
    edges_ = {device, edges};
    coefficients_ = {device, coefficients};
}

void Curves::evaluate(int curve, const double* x, Index count, double* values) const {
    const EvaluateCurve body{.edges = edges_.data(),
                             .panels = static_cast<int>(edges_.size() - 1),
                             .coefficients = coefficients_.data() + curve * terms,
                             .stride = curves_ * terms,
                             .x = x,
                             .values = values};
    for_each_item(edges_.device(), count, body, 4 * terms);
}

}  // namespace undula::scattering
