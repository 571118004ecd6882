// The solver's bodies for reduce. kernels.cu instantiates them for the GPU.
#pragma once

#include "device/for_each.hpp"
#include "gpe/mean_field.hpp"

namespace undula::gpe {

template <class Real>
UNDULA_HD double density(const Complex<Real>& psi) {
    return norm(Complex<double>{psi.re, psi.im});
}

template <class Real>
UNDULA_HD double density(const Components<Real>& state, Index offset) {
    double rho = density(state.data[offset]);
    for (int j = 1; j < state.count; ++j) rho += density(state[j][offset]);
    return rho;
}

template <class Real>
struct Sum {
    using Result = Totals<1>;

    const Real* values;

    UNDULA_HD void operator()(const Point& p, Result& totals) const { totals.add(0, values[p.offset]); }
};

/// The sum of rho, times `weight` if there is one, and the largest rho.
template <class Real>
struct WeightedMass {
    using Result = Totals<1, 1>;

    Components<Real> state;
    const Real* weight = nullptr;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const double rho = density(state, p.offset);
        totals.add(0, rho * (weight ? weight[p.offset] : 1));
        totals.raise(1, rho);
    }
};

template <class Real>
struct ComponentEnergies {
    using Result = Totals<4>;
    static constexpr int mass = 0, external = 1, contact = 2, coupled = 3;

    const Complex<Real>* psi;
    MeanField<Real> potential;
    CouplingRow<Real> coupling;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const double rho = density(psi[p.offset]);
        totals.add(mass, rho);
        totals.add(external, rho * potential.external(p));
        totals.add(contact, rho * potential.contact_term(p.offset));
        totals.add(coupled, overlap(psi[p.offset], coupling(potential.state, p.offset)));
    }
};

/// Where DensityMoments keeps its totals; those by axis take three places.
namespace moment {
inline constexpr int mass = 0, lhy = 1, first = 2, second = 5, peak = 8, edge = 9;
}

template <class Real>
struct DensityMoments {
    using Result = Totals<moment::peak, 4>;

    Components<Real> state;
    bool with_lhy;
    int points[3];

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const double rho = density(state, p.offset);
        totals.add(moment::mass, rho);
        if (with_lhy) totals.add(moment::lhy, rho * rho * square_root(rho));
        totals.raise(moment::peak, rho);
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a) {
            const double from_middle = p.index[a] - 0.5 * points[a];  // so that a far-off box costs no digits
            totals.add(moment::first + a, rho * from_middle);
            totals.add(moment::second + a, rho * from_middle * from_middle);
            if (p.index[a] == 0 || p.index[a] == points[a] - 1) totals.raise(moment::edge + a, rho);
        }
    }
};

/// Sums over the power in the modes m along one axis.
template <class Real>
struct ModeMoments {
    using Result = Totals<3>;
    static constexpr int square = 0;  ///< Of m^2.
    static constexpr int lever = 1;   ///< Of m times the other coordinate in the plane of rotation.
    static constexpr int tail = 2;    ///< Of the top third of the modes.

    const Real* power;
    int axis;
    int length;
    Ramp<double> arm;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const int index = axis == 0 ? p.index[0] : (axis == 1 ? p.index[1] : p.index[2]);
        const double other = axis == 0 ? p.index[1] : p.index[0];
        const double m = fft::mode_number(index, length);
        const double weight = power[p.offset];
        totals.add(square, weight * m * m);
        totals.add(lever, 2 * index == length ? 0 : weight * m * arm(other));
        totals.add(tail, 3 * (m < 0 ? -m : m) > length ? weight : 0);
    }
};

}  // namespace undula::gpe
