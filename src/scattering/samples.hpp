// The couplings of the chiral potential, and batches of values for some of them.
#pragma once

#include "core/portable.hpp"

namespace undula::scattering {

/// The contacts come first, with those of one channel side by side.
enum Coupling : signed char {
    // clang-format off
    ct_1s0, c_1s0, ct_3s1, c_3s1, c_3s1_3d1, c_3p0, c_1p1, c_3p1, c_3p2,
    c1, c3, c4, g_a, cutoff, regulator_power, spectral_cutoff,
    // clang-format on
};
inline constexpr int contact_count = c1;
inline constexpr int coupling_count = spectral_cutoff + 1;

/// But for its regulator, the potential is a sum of fixed operators with these weights. Each contact weighs
/// one, and c1, c3 and c4 one each, times g_A^2; those have the number of their coupling. The last three
/// have the weights 1, g_A^2 and g_A^4.
inline constexpr int plain_pions = g_a;
inline constexpr int operator_count = plain_pions + 3;

/// `T` is double, or a number with a derivative.
template <class T>
struct Samples {
    const T* values = nullptr;  ///< [column][sample]
    Index count = 1;
    Index stride = 1;
    int column[coupling_count] = {};  ///< Negative for a coupling that keeps its `fixed` value.
    double fixed[coupling_count] = {};

    template <class V>
    UNDULA_HD V coupling(int which, Index sample) const {
        return column[which] < 0 ? broadcast<V>(fixed[which])
                                 : load_lanes<V>(values + column[which] * stride + sample);
    }

    template <class V>
    UNDULA_HD V weight(int term, Index sample) const {
        if (term < contact_count) return coupling<V>(term, sample);
        const V g2 = coupling<V>(g_a, sample) * coupling<V>(g_a, sample);
        if (term < plain_pions) return g2 * coupling<V>(term, sample);
        return term == plain_pions ? broadcast<V>(1) : (term == plain_pions + 1 ? g2 : g2 * g2);
    }

    /// exp(-(p/cutoff)^power); not a number unless both are positive.
    template <class V>
    UNDULA_HD V regulator(double p, Index sample) const {
        const V power = exponential(logarithm(coupling<V>(regulator_power, sample)));
        const V exponent = power * logarithm(p / coupling<V>(cutoff, sample));
        return exponential(-exponential(exponent > 6.5 ? broadcast<V>(6.5) : exponent));
    }
};

}  // namespace undula::scattering
