#include "scattering/observables.hpp"

#include <array>
#include <cmath>

#include "scattering/waves.hpp"

namespace undula::scattering {
namespace {

/// <l, m - spin_m; 1, spin_m | j, m>, with the signs of Condon and Shortley.
double clebsch_gordan(int orbital, int spin_m, int j, int projection) {
    if (std::abs(projection) > j || std::abs(projection - spin_m) > orbital) return 0;
    if (spin_m < 0) return (j == orbital ? -1 : 1) * clebsch_gordan(orbital, 1, j, -projection);
    const double l = orbital;
    const double m = projection;
    if (j > orbital)
        return std::sqrt((l + m + 1) * (spin_m == 1 ? (l + m) / 2 : l - m + 1) / ((2 * l + 1) * (l + 1)));
    if (j == orbital)
        return (spin_m == 1 ? -std::sqrt((l + m) * (l - m + 1) / 2) : m) / std::sqrt(l * (l + 1));
    return (spin_m == 1 ? std::sqrt((l - m) * (l - m + 1) / 2) : -std::sqrt((l - m) * (l + m))) /
           std::sqrt(l * (2 * l + 1));
}

/// sqrt(4 pi (2 incoming + 1)) Y_outgoing,m(theta, 0)
double harmonic(int incoming, int outgoing, int m, double theta) {
    if (std::abs(m) > outgoing) return 0;
    return std::sqrt(4 * pi * (2 * incoming + 1)) * (m < 0 && m % 2 != 0 ? -1 : 1) *
           std::sph_legendre(outgoing, std::abs(m), theta);
}

void add_triplet(Shares& shares, int j, int incoming, int outgoing, double theta) {
    constexpr std::array<std::array<int, 2>, amplitude_count - 1> projections{
        {{1, 1}, {1, 0}, {1, -1}, {0, 1}, {0, 0}}};
    for (int n = 1; n < amplitude_count; ++n) {
        const auto [after, before] = projections[n - 1];
        shares.of[n] += (incoming == outgoing ? 1 : -1) * clebsch_gordan(incoming, before, j, before) *
                        clebsch_gordan(outgoing, after, j, before) *
                        harmonic(incoming, outgoing, before - after, theta);
    }
}

}  // namespace

std::vector<Shares> angular_shares(const std::vector<Channel>& channels, double angle) {
    const double theta = angle * pi / 180;
    std::vector<Shares> all;
    all.reserve(count_phases(channels));
    for (const Channel& channel : channels) {
        const auto [spin, l, j] = channel;
        if (spin != 1) {
            // Without spin, the matrix is the amplitude times 1.
            const double share = harmonic(l, l, 0, theta);
            all.push_back(spin == 0 ? Shares{{share}} : Shares{{share, share, 0, 0, 0, share}});
            continue;
        }
        add_triplet(all.emplace_back(), j, l, l, theta);
        if (!channel.is_coupled()) continue;
        add_triplet(all.emplace_back(), j, l + 2, l + 2, theta);
        add_triplet(all.emplace_back(), j, l, l + 2, theta);
        add_triplet(all.back(), j, l + 2, l, theta);
    }
    return all;
}

Jost<double> from_phases(const Phases<double>& phases, bool is_coupled, Convention convention) {
    const Complex<double> f = cis_pi(-(phases.lower + phases.upper) / 180);
    if (!is_coupled) return {f.re, f.im, f.re, f.im, 0, 0};
    const Complex<double> split = cis_pi((phases.upper - phases.lower) / 180);
    const Complex<double> mixing = cis_pi(phases.mixing / 90);
    if (convention == Convention::stapp)
        return {f.re, f.im, mixing.re * split.re, mixing.re * split.im, -mixing.im, 0};
    return {f.re, f.im, split.re, mixing.re * split.im, mixing.im * split.im, 0};
}

}  // namespace undula::scattering
