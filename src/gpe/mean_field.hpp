// The potential that a component feels, for work that goes point by point.
#pragma once

#include "device/for_each.hpp"
#include "gpe/components.hpp"
#include "gpe/line_flows.hpp"

namespace undula::gpe {

template <class Real>
struct MeanField {
    Components<Real> state;
    Ramp<Real> trap[3];
    const Real* potential;   ///< May be null.
    const Real* long_range;  ///< May be null.
    Real contact[max_components];
    Real lhy;

    UNDULA_HD Real external(const Point& p) const {
        const Real x = trap[0](static_cast<Real>(p.index[0]));
        const Real y = trap[1](static_cast<Real>(p.index[1]));
        const Real z = trap[2](static_cast<Real>(p.index[2]));
        return (x * x + y * y) + z * z + (potential ? potential[p.offset] : 0);
    }

    /// The sum over the components k of contact[k] times `f(k)`.
    template <class F>
    UNDULA_HD Real by_contact(const F& f) const {
        Real sum = contact[0] * f(0);
        if (state.count == 1) return sum;
        UNDULA_UNROLL
        for (int k = 1; k < max_components; ++k) sum += k < state.count ? contact[k] * f(k) : 0;
        return sum;
    }

    UNDULA_HD Real contact_term(Index offset) const {
        return by_contact([&](int k) { return norm(state[k][offset]); });
    }

    UNDULA_HD Real lhy_term(Index offset) const {
        if (lhy == 0) return 0;
        const Real rho = state.density(offset);
        return lhy * rho * square_root(rho);
    }

    UNDULA_HD Real long_range_term(Index offset) const { return long_range ? long_range[offset] : 0; }

    UNDULA_HD Real operator()(const Point& p) const {
        return external(p) + contact_term(p.offset) + lhy_term(p.offset) + long_range_term(p.offset);
    }
};

/// What a matrix between the components gives one of them.
template <class Real>
struct CouplingRow {
    bool active = false;
    Complex<Real> entries[max_components] = {};

    UNDULA_HD Complex<Real> operator()(const Components<Real>& field, Index offset) const {
        Complex<Real> sum{};
        if (!active) return sum;
        UNDULA_UNROLL
        for (int k = 0; k < max_components; ++k) {
            if (k < field.count) sum = sum + entries[k] * field[k][offset];
        }
        return sum;
    }
};

/// Re(conj(a) b).
template <class Real>
UNDULA_HD Real overlap(const Complex<Real>& a, const Complex<Real>& b) {
    return a.re * b.re + a.im * b.im;
}

}  // namespace undula::gpe
