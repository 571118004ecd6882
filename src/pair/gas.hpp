// The energy that the uniform electron gas assigns to the overlap of two densities, after Gordon and Kim.
#pragma once

#include <cstdint>

#include "core/elementary.hpp"

namespace undula::pair {

enum class Correlation : std::uint8_t { gordon_kim, pw92, none };

inline constexpr double kinetic_constant = 2.871234000188191;     ///< (3/10) (3 pi²)^(2/3)
inline constexpr double exchange_constant = -0.7385587663820223;  ///< -(3/4) (3/pi)^(1/3)

/// log rho at r_s = 0.7 and 10, where Gordon and Kim's correlation energy changes its form, and jumps a
/// little.
UNDULA_HD constexpr double seam_log(int seam) {
    return seam == 0 ? -0.36238712648498383 : -8.340167237283318;
}

/// The uniform gas at one density.
template <class V>
struct Gas {
    V log_rho;
    V sixth_root;
    V cube_root;
    V rho;

    UNDULA_HD explicit Gas(const V& log_density)
        : log_rho(log_density),
          sixth_root(lane_exp(log_density * (1.0 / 6))),
          cube_root(sixth_root * sixth_root),
          rho(cube_root * cube_root * cube_root) {}

    /// For each electron.
    UNDULA_HD V correlation(Correlation form) const {
        if (form == Correlation::none) return V{};
        const V w = 1.269642451250142 * sixth_root;  // r_s^(-1/2)
        const V root = 1 / w;
        const V rs = root * root;
        if (form == Correlation::pw92) {
            constexpr double a = 0.031091;
            return -2 * a * (1 + 0.21370 * rs) *
                   lane_log(1 + w / (2 * a * polynomial(root, 7.5957, 3.5876, 1.6382, 0.49294)));
        }
        const V log_rs = -0.47747065276706024 - log_rho * (1.0 / 3);
        const V dense = (0.0311 + 0.009 * rs) * log_rs - 0.048 - 0.01 * rs;
        const V thin = w * w * polynomial(w, -0.438, 1.325, -1.47, -0.4);
        return log_rho > seam_log(0) ? dense : (log_rho < seam_log(1) ? thin : 0.01898 * log_rs - 0.06156);
    }
};

/// g(rho_a + rho_b) - g(rho_a) - g(rho_b), by parts.
template <class V>
struct Excess {
    V kinetic;
    V exchange;
    V correlation;
};

/// The differences of cube roots come from those of their cubes, so a thin tail in a dense core loses no
/// digits.
template <class V>
UNDULA_HD Excess<V> excess_of(const Gas<V>& a, const Gas<V>& b, Correlation form) {
    const Gas<V> both(lane_log(a.rho + b.rho));
    const V u = both.cube_root;
    const V over_a = a.rho * b.rho / (u * u + a.cube_root * (u + a.cube_root));  // rho_a (u - u_a)
    const V over_b = a.rho * b.rho / (u * u + b.cube_root * (u + b.cube_root));
    const V mixed = both.correlation(form);
    return {.kinetic = kinetic_constant * (over_a * (u + a.cube_root) + over_b * (u + b.cube_root)),
            .exchange = exchange_constant * (over_a + over_b),
            .correlation = a.rho * (mixed - a.correlation(form)) + b.rho * (mixed - b.correlation(form))};
}

}  // namespace undula::pair
