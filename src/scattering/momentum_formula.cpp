#include "scattering/momentum_formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/host.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

/// From that of cold atoms to far above any nucleon's.
std::vector<double> probe_momenta() {
    std::vector<double> momenta;
    for (int n = -160; n <= 160; ++n) momenta.push_back(std::exp2((n + 0.37) / 8));
    return momenta;
}

double strongest(const std::vector<double>& momenta, const auto& diagonal) {
    const auto strength = [&](double p) {
        return std::isfinite(diagonal(p)) ? p * std::abs(diagonal(p)) : 0;
    };
    const double p = *std::ranges::max_element(momenta, {}, strength);
    return strength(p) > 0 ? p : 100;
}

}  // namespace

MomentumFormula::MomentumFormula(Formula formula, std::string label, double highest_momentum)
    : formula_(std::move(formula)),
      label_(std::move(label)),
      highest_(highest_momentum),
      typical_(strongest(probe_momenta(), [&](double p) { return at(p, p); })) {
    for (const double x : {0.013, 0.11, 0.43, 0.9, 1.7, 5.3}) {
        for (const double y : {0.013, 0.29, 1.1, 3.1}) {
            const double there = at(x * typical_, y * typical_);
            const double back = at(y * typical_, x * typical_);
            const std::string place =
                fmt::format("p = {:.4g} and pp = {:.4g} MeV", x * typical_, y * typical_);
            if (!std::isfinite(there + back))
                throw InputError(fmt::format("{}: it is not finite at {}", label_, place));
            if (std::abs(there - back) > 1e-8 * (std::abs(there) + std::abs(at(typical_, typical_)))) {
                throw InputError(
                    fmt::format("{}: it must be symmetric in p and pp, but is {:.6g} at {}, and {:.6g} with "
                                "the two exchanged",
                                label_, there, place, back));
            }
        }
    }
    if (typical_ > probe_momenta().end()[-16]) {
        throw InputError(label_ +
                         ": it does not fall off at high momenta, so the equation has no solution; multiply "
                         "it by a regulator such as exp(-(p/500)^4 - (pp/500)^4)");
    }
}

/// Many formulas are 0/0 at p = pp, where the limit is meant.
double MomentumFormula::at(double p, double pp) const {
    const double value = formula_(std::array{p, pp});
    if (!std::isnan(value) || p != pp) return value;
    const double step = 1e-6 * p;
    return formula_(std::array{p - step, p + step});
}

double MomentumFormula::horizon() const {
    const double k = std::max(typical_, highest_);
    const auto matters = [&](double p) {
        const double coupling =
            std::abs(at(typical_, p)) + std::abs(at(typical_ / 7, p)) + std::abs(at(k, p));
        return p / typical_ * std::pow(coupling / at(typical_, typical_), 2) > 1e-10;
    };
    double horizon = 30 * k;
    for (int n = 0; n < 240; ++n) {
        if (const double p = 30 * k * std::exp2(n / 8.0); matters(p)) horizon = 1.1 * p;
    }
    return horizon;
}

Scales MomentumFormula::scales() const {
    const std::vector<double> momenta = probe_momenta();
    const double tangent = std::max(2 * typical_, highest_ / 2);
    Scales scales{.mesh = {.kind = MeshRule::Kind::tangent, .scale = tangent},
                  .tangent = tangent,
                  .threshold = 0.006 * typical_};

    const auto matters = [&](double p) {
        return std::abs(at(p, p)) > 1e-14 * std::abs(at(typical_, typical_));
    };
    const auto last = std::find_if(momenta.rbegin(), momenta.rend(), matters);
    if (last == momenta.rbegin() || last == momenta.rend() || *last > 16 * typical_) return scales;
    double inside = *last;
    double outside = last[-1];
    for (int pass = 0; pass < 50; ++pass)
        (matters((inside + outside) / 2) ? inside : outside) = (inside + outside) / 2;
    if (highest_ < inside) scales.mesh = {.kind = MeshRule::Kind::finite, .scale = inside};
    return scales;
}

void MomentumFormula::tabulate(const Device& device, const Layout& layout) const {
    const int threads = threads_for(layout.pair_count(), device.threads());
    parallel_for(threads, layout.pair_count(), [&](Index item, int) {
        const Layout::Pair pair = layout.pair(item);
        if (pair.i > pair.j) return;
        const double value = at(layout.momenta[pair.i], layout.momenta[pair.j]);
        if (!std::isfinite(value)) {
            throw RunError(
                fmt::format("{}: it is not finite at p = {:.6g} and pp = {:.6g} MeV; write it so that no "
                            "part overflows, or choose a finite mesh",
                            label_, layout.momenta[pair.i], layout.momenta[pair.j]));
        }
        layout.put(0, 0, pair, 0, 0, value);
    });
}

}  // namespace undula::scattering
