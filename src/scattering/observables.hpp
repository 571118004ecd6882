// Cross sections and the analysing power, without electromagnetic terms.
#pragma once

#include <vector>

#include "scattering/channel.hpp"
#include "scattering/jost.hpp"
#include "scattering/kinematics.hpp"

namespace undula::scattering {

/// The six amplitudes M_m'm that differ: the singlet's, and the triplet's 11, 10, 1-1, 01 and 00.
inline constexpr int amplitude_count = 6;

/// What one element of (S - 1)/2i adds to each amplitude, times k.
struct Shares {
    double of[amplitude_count];
};

/// At one angle in degrees, for the elements of each channel in turn.
std::vector<Shares> angular_shares(const std::vector<Channel>& channels, double angle);

/// A channel's S-matrix, back from its phases.
Jost<double> from_phases(const Phases<double>& phases, bool is_coupled, Convention convention);

/// k times the amplitudes at one energy and angle.
template <class V>
struct SpinMatrix {
    Complex<V> m[amplitude_count] = {};

    UNDULA_HD void add(const Shares& shares, const Complex<V>& element) {
        UNDULA_UNROLL
        for (int n = 0; n < amplitude_count; ++n) m[n] = m[n] + scaled(element, shares.of[n]);
    }

    /// Takes the channel's shares from the iterator.
    void add_channel(const Jost<V>& f, const Channel& channel, auto& shares) {
        Complex<V> elements[3] = {};
        transition_elements(f, channel.is_coupled(), elements);
        for (int n = 0; n < channel.phases(); ++n) add(*shares++, elements[n]);
    }

    /// In mb/sr.
    UNDULA_HD V differential(double k) const { return millibarn / (k * k) * intensity(); }
    /// In mb, by the optical theorem, if the angle is 0.
    UNDULA_HD V total(double k) const {
        return pi * millibarn / (k * k) * (m[0].im + 2.0 * m[1].im + m[5].im);
    }
    UNDULA_HD V analysing_power() const {
        return 0.7071067811865476 * ((m[1] - m[3]) * conj(m[2]) + m[4] * conj(m[5])).im /
               (intensity() + 1e-300);
    }

private:
    UNDULA_HD V intensity() const {
        return 0.25 * (norm(m[0]) + norm(m[5])) + 0.5 * (norm(m[1]) + norm(m[2]) + norm(m[3]) + norm(m[4]));
    }
};

}  // namespace undula::scattering
