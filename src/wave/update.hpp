// The update of u_tt = c^2 (laplacian u + f), for a number or a vector of them. NVRTC compiles this file too.
//
// Every product that meets a sum does so in `fused`, so no compiler has a choice in the rounding, and all
// kernels give the same bits. Each formula is also exactly even or odd under reflection. So a kernel that
// loads the mirror images beyond a wall can go on to update them, and they stay mirror images.
#pragma once

#include "core/portable.hpp"

namespace undula::wave {

/// The central second difference of order 2 `Reach`, on cells of 1.
template <class Real, int Reach>
struct Stencil {
    Real weight[Reach + 1] = {};       ///< Of the nodes at m and -m.
    Real flux_weight[Reach + 1] = {};  ///< The same operator, as a difference of fluxes through faces.

    /// The outer weights are rounded to a common last place, so that the inner two can make a constant and a
    /// parabola come out exactly. Rounding each by itself would give the wave a mass, which f32 would show.
    UNDULA_HD constexpr Stencil() {
        constexpr double places = sizeof(Real) == sizeof(float) ? 0x1p23 : 0x1p52;
        weight[1] = 1;
        for (int m = 2; m <= Reach; ++m) {
            double size = 2 * places / (m * m);
            for (int j = 1; j <= m; ++j) size = size * (Reach - m + j) / (Reach + j);
            const auto units = static_cast<Index>(size);  // upwards, which keeps within the stability limit
            weight[m] = static_cast<Real>(static_cast<double>(m % 2 == 1 ? units + 1 : -units) / places);
            weight[1] -= static_cast<Real>(m * m) * weight[m];
        }
        for (int m = Reach; m >= 1; --m) flux_weight[m] = weight[m] + (m < Reach ? flux_weight[m + 1] : 0);
        weight[0] = -2 * flux_weight[1];
    }
};

/// `tap(m)` is the value m nodes along the axis.
template <int Reach, class V, class Tap>
UNDULA_HD V second_difference(const V& centre, const Tap& tap) {
    constexpr Stencil<RealOf<V>, Reach> stencil;
    V sum = stencil.weight[Reach] * (tap(Reach) + tap(-Reach));
    UNDULA_UNROLL
    for (int m = Reach - 1; m >= 1; --m) sum = fused(broadcast<V>(stencil.weight[m]), tap(m) + tap(-m), sum);
    return fused(broadcast<V>(stencil.weight[0]), centre, sum);
}

/// The next level at a node, without layers or sources. `tap(axis, m)` reads the current one along a memory
/// axis, `k` is (c dt/dx)^2, and `scale` is (dx/cell)^2 for each axis.
template <int Rank, int Reach, class V, class Tap>
UNDULA_HD V leapfrog(const V& centre, const V& older, const V& k, const RealOf<V> (&scale)[3],
                     const Tap& tap) {
    V laplacian = second_difference<Reach>(centre, [&](int m) { return tap(0, m); });
    if constexpr (Rank == 3) {
        const V across = second_difference<Reach>(centre, [&](int m) { return tap(1, m); });
        laplacian = fused(broadcast<V>(scale[1]), across, laplacian);
    }
    if constexpr (Rank >= 2) {
        const V along = second_difference<Reach>(centre, [&](int m) { return tap(2, m); });
        laplacian = fused(broadcast<V>(scale[2]), along, laplacian);
    }
    return fused(k, laplacian, fused(broadcast<V>(2), centre, -older));
}

/// A node in an absorbing layer remembers the fluxes through its two faces, and their divergence. Its
/// neighbour has a copy of the face between them; so no node reads what another writes.
inline constexpr int memory_count = 3;

/// Adds one axis's layer to `next`. `coefficient(2 n)` and `(2 n + 1)` are the keep and gain of memory n.
/// In this flux form a layer reaches no further than the stencil does.
template <int Reach, class V, class Coefficient, class Tap>
UNDULA_HD V absorb(const V& next, const V& k, RealOf<V> scale, V (&memory)[memory_count],
                   const Coefficient& coefficient, const Tap& tap) {
    constexpr Stencil<RealOf<V>, Reach> stencil;
    const auto flux = [&](int above) {
        V sum = stencil.flux_weight[Reach] * (tap(above + Reach - 1) - tap(above - Reach));
        UNDULA_UNROLL
        for (int m = Reach - 1; m >= 1; --m)
            sum = fused(broadcast<V>(stencil.flux_weight[m]), tap(above + m - 1) - tap(above - m), sum);
        return sum;
    };
    const auto remember = [&](int n, const V& value) {
        memory[n] = fused(coefficient(2 * n), memory[n], coefficient(2 * n + 1) * value);
    };
    const V low = flux(0);
    const V high = flux(1);
    remember(0, low);
    remember(1, high);
    const V stretch = memory[1] - memory[0];
    remember(2, (high - low) + stretch);
    return fused(k * scale, stretch + memory[2], next);
}

/// Adds a source's `weight` times `signal` to f or, if it is hard and has a weight here, makes that the
/// value.
template <class V>
UNDULA_HD V drive(const V& next, const V& k, bool hard, const V& weight, RealOf<V> signal) {
    const V value = weight * signal;
    if (hard) return weight != 0 ? value : next;
    return fused(k, value, next);
}

}  // namespace undula::wave
