// Damper's bodies for for_each and reduce. kernels.cu instantiates them for the GPU.
#pragma once

#include "gpe/mean_field.hpp"

namespace undula::gpe {

/// Multiplies by exp(-i duration potential), and sums the new density.
template <class Real>
struct DampedKick {
    using Result = Totals<1>;

    MeanField<Real> potential;
    Complex<Real> duration;
    const Complex<Real>* from;
    Complex<Real>* to;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const Real energy = potential(p);
        const Complex<Real> turned =
            from[p.offset] * cis_pi(energy * duration.re * static_cast<Real>(-1 / pi));
        const Complex<Real> value = scaled(turned, exponential(energy * duration.im));
        to[p.offset] = value;
        totals.add(0, norm(value));
    }
};

template <class Real>
struct PointDecay {
    Components<Real> state;
    Decay<Real> decay;
    bool is_leading;

    UNDULA_HD void operator()(const Point& p) const {
        const Real kept = decay.absorbed.data ? 1 - decay.absorbed.data[p.offset] : 1;
        const Real rho = state.density(p.offset) * (is_leading ? kept * kept : 1);
        const Real factor = kept * decay.survival(rho);
        for (int j = 0; j < state.count; ++j) state[j][p.offset] = scaled(state[j][p.offset], factor);
    }
};

template <class Real>
struct PointMixing {
    Components<Real> state;
    CouplingRow<Real> rows[max_components];

    UNDULA_HD void operator()(const Point& p) const {
        Complex<Real> mixed[max_components];
        UNDULA_UNROLL
        for (int j = 0; j < max_components; ++j) mixed[j] = rows[j](state, p.offset);
        UNDULA_UNROLL
        for (int j = 0; j < max_components; ++j) {
            if (j < state.count) state[j][p.offset] = mixed[j];
        }
    }
};

}  // namespace undula::gpe
