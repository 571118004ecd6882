#include "scattering/local.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/dense.hpp"
#include "core/host.hpp"
#include "quadrature/gauss.hpp"
#include "scattering/kinematics.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

constexpr std::size_t max_panels = 200'000;
/// Of the fastest wave, out to the end of the potential.
constexpr double max_radians = 2e5;

/// The potential at radii from 1e-9 to 1e12 fm.
class Survey {
public:
    static constexpr int per_octave = 256;
    static constexpr int size = 70 * per_octave;

    explicit Survey(const LocalPotential& potential) {
        for (int n = 0; n < size; ++n) strengths_.push_back(potential.strength(radius(n)));
    }

    static double radius(int n) { return std::exp2(static_cast<double>(n) / per_octave - 30); }
    double strength(int n) const { return strengths_[n]; }
    /// Against the kinetic energy of a particle that is confined within the radius.
    double importance(int n) const { return std::abs(strengths_[n]) * radius(n) * radius(n); }

    /// -1 if there is none.
    static int last_where(const auto& holds) {
        int n = size - 1;
        while (n >= 0 && !holds(n)) --n;
        return n;
    }

    /// Within it the wave is either free, or has been damped by e^-30 in a repulsive core.
    int start(double k, int end) const {
        int free = 0;
        while (free + per_octave < end && importance(free + 1) < 1e-8 && k * radius(free) < 1e-4) ++free;
        int n = free;
        while (n < end && strength(n) > k * k) ++n;
        for (double damping = 0; n > free && damping < 30;) {
            n -= 1;
            damping += std::sqrt(std::min(strength(n), strength(std::max(n - 1, free))) - k * k) * radius(n) *
                       0.69 / per_octave;
        }
        return std::max(n - 1, free);
    }

private:
    std::vector<double> strengths_;
};

/// x j_l(x)
double riccati_bessel(int l, double x) {
    if (x < l && x * x < 8 * l) {
        double term = x;
        for (int n = 1; n <= l; ++n) term *= x / (2 * n + 1);
        double sum = 0;
        for (int n = 1; sum + term != sum; ++n)
            sum += std::exchange(term, -term * x * x / (2 * n * (2 * (n + l) + 1)));
        return sum;
    }
    if (x < l) return x * std::sph_bessel(l, x);
    double before = l == 0 ? 0 : std::cos(x);
    double value = std::sin(x);
    for (int n = 0; n < l; ++n) before = std::exchange(value, (2 * n + 1) / x * value - before);
    return value;
}

}  // namespace

LocalPotential::LocalPotential(RadialFunction function, double mass, double lowest, double highest)
    : function_(std::move(function)), mass_(mass), highest_(highest) {
    const auto refuse = [&](const std::string& problem) {
        throw InputError(function_.label + ": " + problem);
    };
    const Survey survey(*this);
    double peak = 0;
    for (int n = 0; n < Survey::size; ++n) peak = std::fmax(peak, survey.importance(n));
    const int bulk =
        Survey::last_where([&](int n) { return survey.importance(n) > 0.01 * std::min(peak, 1.0); });
    if (bulk >= 0) range_ = Survey::radius(bulk);

    // What is left out changes no phase by more than about 1e-11.
    const double wavelength = hbar_c / std::min(lowest, scales().threshold);
    const int end =
        1 + std::max(bulk >= 0 ? bulk : 30 * Survey::per_octave, Survey::last_where([&](int n) {
                         return survey.importance(n) * std::min(1.0, wavelength / Survey::radius(n)) > 1e-11;
                     }));
    for (int n = 0; n <= std::min(end + Survey::per_octave / 8, Survey::size - 1); ++n) {
        if (std::isnan(survey.strength(n)))
            refuse(fmt::format("it is not a number at r = {:.4g} fm; where(r < R, ..., 0) ends a potential",
                               Survey::radius(n)));
    }
    const double k = highest / hbar_c;
    if (end >= Survey::size || k * Survey::radius(end) > max_radians) {
        const double r = std::min(Survey::radius(end - 1), max_radians / k);
        refuse(
            fmt::format("it is still {:.3g} MeV at r = {:.3g} fm; it must fall off faster than 1/r^3, so "
                        "screen or cut a long tail, such as Coulomb's, or lower the highest energy",
                        function_.value(r), r));
    }
    if (survey.strength(0) < 0 && survey.importance(0) > 1e-3)
        refuse("it attracts as 1/r^2 or more at the origin, where only 1/r is allowed; soften it there");

    edges_.push_back(Survey::radius(survey.start(k, end)));
    while (edges_.back() < Survey::radius(end))
        add_panels(edges_.back(), std::min(1.09 * edges_.back(), Survey::radius(end)));
}

double LocalPotential::strength(double r) const {
    return std::clamp(mass_ / (hbar_c * hbar_c) * function_.value(r), -1e100, 1e100);
}

/// Halves the panel until its sixth differences are too small to move a phase.
void LocalPotential::add_panels(double from, double to) {
    std::array<double, 33> samples{};
    double largest = 0;
    for (std::size_t n = 0; n < samples.size(); ++n) {
        samples[n] = strength(from + (to - from) * static_cast<double>(n) / 32);
        largest = std::max(largest, std::abs(samples[n]));
        if (std::isnan(samples[n]))
            throw InputError(fmt::format("{}: it is not a number near r = {:.6g} fm", function_.label, from));
    }
    for (std::size_t order = 1; order <= 6; ++order) {
        for (std::size_t n = 0; n + order < samples.size(); ++n) samples[n] -= samples[n + 1];
    }
    const bool is_smooth = std::all_of(samples.begin(), samples.end() - 6, [&](double difference) {
        return std::abs(difference) < std::max(1e-9 * largest, 1e-11 / (to * (to - from)));
    });
    if (edges_.size() > max_panels)
        throw InputError(
            fmt::format("{}: it is too rough to integrate near r = {:.6g} fm; smooth it, or give more digits",
                        function_.label, from));
    if (!is_smooth && to - from < 1e-13 * to && largest * to * to > 1e9 &&
        std::max(std::abs(strength(0.999 * from)), std::abs(strength(1.001 * to))) < 1e-6 * largest)
        throw InputError(
            fmt::format("{}: it is infinite at r = {:.6g} fm; soften it there", function_.label, from));
    if (is_smooth || to - from < 1e-13 * to) return edges_.push_back(to);
    add_panels(from, (from + to) / 2);
    add_panels((from + to) / 2, to);
}

Scales LocalPotential::scales() const {
    const double tangent = std::max(8 * hbar_c / range_, highest_ / 2);
    return {.mesh = {.kind = MeshRule::Kind::tangent, .scale = tangent},
            .tangent = tangent,
            .threshold = 0.03 * hbar_c / range_};
}

double LocalPotential::horizon() const {
    return std::max(6000 * hbar_c / edges_.back(), 4 * highest_);
}

double LocalPotential::most_momentum() const {
    return 5 * max_radians * hbar_c / edges_.back();
}

void LocalPotential::tabulate(const Device& device, const Layout& layout) const {
    const double fastest = *std::max_element(layout.momenta, layout.momenta + layout.points) / hbar_c;
    const std::vector<quadrature::Node> rule = quadrature::gauss_legendre(8);
    std::vector<quadrature::Node> radii;
    for (std::size_t n = 1; n < edges_.size(); ++n) {
        const auto pieces = static_cast<int>(1 + fastest * (edges_[n] - edges_[n - 1]) / 3);
        const double width = (edges_[n] - edges_[n - 1]) / pieces;
        for (int piece = 0; piece < pieces; ++piece) {
            for (const auto& [x, weight] : rule) {
                const double r = edges_[n - 1] + (piece + x) * width;
                radii.push_back(
                    {.x = r / hbar_c, .weight = 2 / pi * weight * width * hbar_c * strength(r) / mass_});
            }
        }
    }

    constexpr Index strip = 256;
    parallel_for(device.threads(), layout.sheet_count, [&](Index sheet, int) {
        Matrix sums(layout.nodes + 1, layout.points);  // the last row is the diagonal
        for (Index first = 0; first < std::ssize(radii); first += strip) {
            const Index count = std::min(strip, std::ssize(radii) - first);
            Matrix waves(count, layout.points);
            Matrix weighted(count, layout.nodes + 1);
            for (Index n = 0; n < count; ++n) {
                const auto [r, weight] = radii[first + n];
                for (int point = 0; point < layout.points; ++point) {
                    const double p = layout.momenta[point];
                    const double wave = waves(n, point) =
                        riccati_bessel(layout.sheets[sheet].channel.l, p * r) / p;
                    if (point < layout.nodes) weighted(n, point) = weight * wave;
                    sums(layout.nodes, point) += weight * wave * wave;
                }
            }
            std::ranges::transform(sums.values(), transposed_product(weighted, waves).values(),
                                   sums.values().begin(), std::plus());
        }
        for (Index item = 0; item < layout.pair_count(); ++item) {
            const Layout::Pair pair = layout.pair(item);
            if (pair.i <= pair.j)
                layout.put(static_cast<int>(sheet), 0, pair, 0, 0,
                           sums(std::min(pair.i, layout.nodes), pair.j));
        }
    });
}

}  // namespace undula::scattering
