// A kick for several components, which holds a line of each at once.
#pragma once

#include "gpe/components.hpp"
#include "gpe/line_flows.hpp"

namespace undula::gpe {

/// A matrix that acts on the components at each point.
template <class Real, int Count>
struct Mixing {
    bool active = false;
    Complex<Real> matrix[Count][Count] = {};

    template <class V, class... Values>
    UNDULA_HD void operator()(const fft::Site<V>& /*at*/, Values&... psi) const {
        const Complex<V> before[] = {psi...};
        int j = 0;
        ((psi = row_times(matrix[j++], before)), ...);
    }

    template <class V>
    UNDULA_HD static Complex<V> row_times(const Complex<Real>* row, const Complex<V>* psi) {
        Complex<V> sum = psi[0] * row[0];
        UNDULA_UNROLL
        for (int k = 1; k < Count; ++k) sum = sum + psi[k] * row[k];
        return sum;
    }
};

/// As Kick.
template <class Real, int Count>
struct MixtureKick {
    bool active = false;
    Real rate = 0;
    LocalTerms<Real> first = {};  ///< Those of the first component.
    Real inertia[Count] = {};     ///< Over the first component's.
    Real contact[Count][Count] = {};
    LineView<const Real> potentials[Count] = {};

    template <class V, class... Values>
    UNDULA_HD void operator()(const fft::Site<V>& at, const V& long_range, Values&... psi) const {
        const V rho[] = {norm(psi)...};
        const V total = (norm(psi) + ...);
        const V well = first.well(at.along, at.major, at.minor);
        const V shared = first.lhy != 0 ? long_range + total * square_root(total) * first.lhy : long_range;
        int j = 0;
        ((psi = psi * cis_pi((own_terms(j++, at, well, rho) + shared) * rate)), ...);
    }

    template <class V>
    UNDULA_HD V own_terms(int j, const fft::Site<V>& at, const V& well, const V* rho) const {
        V sum = well * inertia[j];
        UNDULA_UNROLL
        for (int k = 0; k < Count; ++k) sum += rho[k] * contact[j][k];
        const LineView<const Real>& own = potentials[j];
        if (!own.data) return sum;
        return sum +
               at.gather([&](int minor) { return own.line(at.major, minor)[at.along * own.stride.along]; });
    }
};

/// As KickPass. The drifts take turns in one loop: written out, they would overflow a GPU's instruction
/// cache, and take over twice as long.
template <class R, int Count>
struct MixturePass {
    using Real = R;
    static constexpr int slots = Count;
    static constexpr int parked = Count - 1;
    static constexpr const char* header = "gpe/mixture_pass.hpp";

    LineView<Complex<Real>> fields[Count] = {};
    LineView<const Real> long_range = {};
    Drift<Real> before[Count] = {};
    Decay<Real> decay_before = {};
    Mixing<Real, Count> mixing_before = {};
    MixtureKick<Real, Count> kick = {};
    Mixing<Real, Count> mixing_after = {};
    Decay<Real> decay_after = {};
    Drift<Real> after[Count] = {};

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (int turn = 0; turn < 2 * Count; ++turn) {
            const bool is_before = turn < Count;
            const int j = is_before ? turn : 2 * Count - 1 - turn;
            if (is_before) {
                psi = line.values(j);
                line.load(psi, fields[j]);
            } else if (j == parked) {
                between_drifts(line, psi);
            } else {
                psi = line.resume(j);
            }
            (is_before ? before[j] : after[j])(line, psi);
            if (!is_before) line.store(fields[j], psi);
            if (turn < parked) line.park(j, psi);
        }
    }

private:
    /// Given the last components, it gathers the rest.
    template <class Line, class... Values>
    UNDULA_HD void between_drifts(Line& line, Values&... psi) const {
        if constexpr (sizeof...(psi) < Count) {
            auto earlier = line.parked(parked - sizeof...(psi));
            between_drifts(line, earlier, psi...);
        } else {
            decay_before(line, true, psi...);
            if (mixing_before.active) line.each_point(mixing_before, psi...);
            if (kick.active) {
                auto rest = line.read(long_range);
                line.each_point(kick, rest, psi...);
            }
            if (mixing_after.active) line.each_point(mixing_after, psi...);
            decay_after(line, false, psi...);
        }
    }
};

}  // namespace undula::gpe
