#include "pair/tabulate.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/trace.hpp"
#include "pair/rays.hpp"
#include "quadrature/gauss.hpp"

namespace undula::pair {
namespace {

constexpr int nodes = Curve::nodes;
constexpr std::size_t max_stretches = 1000;  ///< Of one pair.

PanelRule panel_rule() {
    PanelRule rule{};
    for (int i = 0; const auto& [x, weight] : quadrature::gauss_legendre(PanelRule::order)) {
        rule.x[i] = x;
        rule.weights[i] = weight;
        for (int n = 0; n < 2; ++n)
            rule.nulls[n][i] = weight * quadrature::unit_legendre(PanelRule::order - 1 - n, x);
        ++i;
    }
    return rule;
}

struct Stretch {
    std::size_t pair;
    double from;
    double to;
};

struct Fit {
    Curve::Panel panel;
    double error = 0;  ///< What the series leaves out, as an error of U.
    double blur = 0;   ///< The same for what is in doubt anyway.
};

class Fitter {
public:
    Fitter(const Profiles& profiles, std::span<const Couple> couples, Correlation form, double tolerance)
        : couples_(couples),
          form_(form),
          tolerance_(tolerance),
          rule_(profiles.device(), std::vector{panel_rule()}),
          profiles_(profiles.device(), profiles.all()) {
        // Chebyshev's nodes with the ends, for where a seam touches the bond, the slope has a root that must
        // not hide.
        for (int j = 0; j < nodes; ++j) {
            places_[j] = (1 + lobatto_node(j, nodes)) / 2;
            for (int k = 0; k < nodes; ++k) shares_[j][k] = lobatto_share(k, j, nodes);
        }
    }

    std::vector<Fit> operator()(std::span<const Stretch> stretches) const {
        const std::vector<Slopes> slopes = find_slopes(stretches);
        std::vector<Fit> fits(stretches.size());
        parallel_for(
            threads_for_items(std::ssize(fits), 2000, rule_.device().threads()), std::ssize(fits),
            [&](Index n, int) { fits[n] = fit(stretches[n], std::span(slopes).subspan(n * nodes, nodes)); });
        return fits;
    }

private:
    std::vector<Slopes> find_slopes(std::span<const Stretch> stretches) const {
        const Device& device = rule_.device();
        std::vector<SlopeTask> list;
        list.reserve(nodes * stretches.size());
        for (const auto& [pair, from, to] : stretches) {
            const auto [a, b] = std::minmax(couples_[pair].a, couples_[pair].b);
            for (const double place : places_)
                list.push_back({a, b, std::max(from + (to - from) * place, Profile::least)});
        }
        const Buffer<SlopeTask> tasks(device, list);
        const Buffer<Slopes> slopes(device, tasks.size());
        const FindSlopes body{profiles_.data(), rule_.data(), tasks.data(),
                              slopes.data(),    form_,        tolerance_ / 10};
        for_each_item_in_vectors(device, tasks.size(), body, 100'000);
        return slopes.read();
    }

    Fit fit(const Stretch& stretch, std::span<const Slopes> slopes) const {
        Fit fit{.panel = {.from = stretch.from, .to = stretch.to}};
        Curve::Panel& panel = fit.panel;
        for (int j = 0; j < nodes; ++j) {
            for (int k = 0; k < nodes; ++k) {
                panel.kinetic[k] += shares_[j][k] * slopes[j].kinetic;
                panel.exchange[k] += shares_[j][k] * slopes[j].exchange;
                panel.correlation[k] += shares_[j][k] * slopes[j].correlation;
                panel.overlap[k] += shares_[j][k] * slopes[j].overlap;
                panel.nuclear[k] += shares_[j][k] * slopes[j].nuclear;
            }
            fit.blur += slopes[j].blur / nodes;
        }
        for (int k = nodes - 2; k < nodes; ++k) {
            fit.error +=
                Slopes::size(std::abs(panel.kinetic[k]), -std::abs(panel.exchange[k]),
                             -std::abs(panel.correlation[k]), std::abs(panel.overlap[k]), stretch.to) +
                2 * stretch.to * std::abs(panel.nuclear[k]);
        }
        // The seams leave roots in the correlation, whose last terms can be small by luck.
        for (int k = nodes - 5; k < nodes - 2; ++k) fit.error += std::abs(panel.correlation[k]);
        // Integrating a term of that degree takes off a factor of 8 at least.
        const double effect = 2 * pi * (stretch.to - stretch.from) / std::clamp(stretch.to, 0.05, 1.0) / 8;
        fit.error *= effect;
        fit.blur *= effect;
        return fit;
    }

    std::span<const Couple> couples_;
    Correlation form_;
    double tolerance_;
    Buffer<PanelRule> rule_;
    Buffer<Profile> profiles_;
    std::array<double, nodes> places_{};
    std::array<std::array<double, nodes>, nodes> shares_{};
};

}  // namespace

std::vector<Tabulated> tabulate(const Profiles& profiles, std::span<const Couple> couples, Correlation form,
                                double tolerance) {
    const Trace trace("tabulate potential");
    std::vector<Stretch> open;
    for (std::size_t pair = 0; pair < couples.size(); ++pair) {
        const Profile& a = profiles[couples[pair].a];
        const Profile& b = profiles[couples[pair].b];
        double from = 0;
        while (from < a.reach + b.reach) {
            open.push_back({pair, from, from + (from == 0 ? 2 / (a.z + b.z) : std::min(from, 1 + from / 4))});
            from = open.back().to;
        }
    }

    const Fitter fitter(profiles, couples, form, tolerance);
    std::vector<std::vector<Curve::Panel>> panels(couples.size());
    std::vector<double> errors(couples.size());
    std::vector<std::size_t> halvings(couples.size());
    while (!open.empty()) {
        std::vector<Stretch> next;
        for (std::size_t n = 0; const Fit& fit : fitter(open)) {
            const auto [pair, from, to] = open[n++];
            if (fit.error > tolerance / 40 + fit.blur && to - from > 1e-9 &&
                ++halvings[pair] < max_stretches) {
                next.insert(next.end(), {{pair, from, (from + to) / 2}, {pair, (from + to) / 2, to}});
            } else {
                panels[pair].push_back(fit.panel);
                errors[pair] += std::max(fit.error - fit.blur, 0.0);
            }
        }
        open = std::move(next);
    }

    std::vector<Tabulated> results;
    results.reserve(couples.size());
    for (std::size_t pair = 0; pair < couples.size(); ++pair) {
        const Profile& a = profiles[couples[pair].a];
        const Profile& b = profiles[couples[pair].b];
        std::ranges::sort(panels[pair], {}, &Curve::Panel::from);
        Curve curve(panels[pair], a.z * b.z, (a.z - a.electrons) * (b.z - b.electrons));
        const double error = std::max(errors[pair], curve.sum_rule_miss() - 1e-13 * a.z * b.z);
        results.push_back({std::move(curve), error});
    }
    return results;
}

}  // namespace undula::pair
