// Yee's update of Maxwell's equations, for a number or a vector of them. NVRTC compiles this file too.
//
//     H <- H - gain_H (curl E + M)
//     E <- keep E + gain_E (curl H - J)
//
// Curls and currents are in units of 1/dx, the cell along x. Every product that meets a sum does so in
// `fused`, so no compiler has a choice in the rounding, and all kernels give the same bits.
#pragma once

#include "core/portable.hpp"

namespace undula::maxwell {

/// A step takes the magnetic field on first. Component 3 kind + axis is ex, ey, ez, hx, hy or hz.
enum Kind : unsigned char { electric, magnetic };
/// A medium has three sorts of coefficients: the gain of each kind, and then what E keeps.
inline constexpr int keeping = 2;

template <class V, int Count>
struct Tuple {
    V items[Count] = {};

    UNDULA_HD V& operator[](int n) { return items[n]; }
    UNDULA_HD const V& operator[](int n) const { return items[n]; }
};

/// The components along x, y and z.
template <class V>
using Triple = Tuple<V, 3>;
/// The two that are `across` an axis.
template <class V>
using Pair = Tuple<V, 2>;

UNDULA_HD constexpr int across(int axis, int n) {
    return (axis + 1 + n) % 3;
}

/// Adds the share of one axis, from the differences along it. `scale` is dx over its cell.
template <class V>
UNDULA_HD void add_to_curl(Triple<V>& curl, int axis, const V& scale, const Pair<V>& differences) {
    curl[across(axis, 1)] = fused(scale, differences[0], curl[across(axis, 1)]);
    curl[across(axis, 0)] = fused(-scale, differences[1], curl[across(axis, 0)]);
}

/// Adds what an absorbing layer makes of those differences. `gain` includes the scale.
template <class V>
UNDULA_HD void absorb(Triple<V>& curl, int axis, const V& keep, const V& gain, const Pair<V>& differences,
                      Pair<V>& memory) {
    for (int n = 0; n < 2; ++n) memory[n] = fused(keep, memory[n], gain * differences[n]);
    curl[across(axis, 1)] += memory[0];
    curl[across(axis, 0)] -= memory[1];
}

/// P'' + gamma P' + omega0^2 P = omega_p^2 E, by leapfrog. The current P' is known at half steps, and the
/// charge P/dt at whole ones. A Drude term has no pull, and needs no charge.
template <class Real>
struct Oscillator {
    Real keep = 1;
    Real pull = 0;

    UNDULA_HD bool has_charge() const { return pull != 0; }

    template <class V>
    UNDULA_HD void drive(V& current, const V& strength, const V& e) const {
        current = fused(broadcast<V>(keep), current, strength * e);
    }
    /// After `drive`.
    template <class V>
    UNDULA_HD void restore(V& current, V& charge) const {
        current = fused(broadcast<V>(-pull), charge, current);
        charge += current;
    }
};

template <class V>
UNDULA_HD V next_magnetic(const V& h, const V& gain, const V& curl) {
    return fused(-gain, curl, h);
}

/// The poles' currents have been taken from the curl.
template <class V>
UNDULA_HD V next_electric(const V& e, const V& keep, const V& gain, const V& curl) {
    return fused(gain, curl, keep * e);
}

/// Adds a source's current to either field or, if the source is hard, makes its `value` the field's.
template <class Real>
UNDULA_HD Real driven(Real field, Real gain, bool hard, Real value) {
    return hard ? value : fused(-gain, value, field);
}

}  // namespace undula::maxwell
