// The solver's bodies for reduce. kernels.cu instantiates them for the GPU.
#pragma once

#include "device/for_each.hpp"
#include "gpe/passes.hpp"

namespace undula::gpe {

template <class Real>
UNDULA_HD double density(const Complex<Real>& psi) {
    return norm(Complex<double>{psi.re, psi.im});
}

/// The sum of rho, times `weight` if there is one.
template <class Real>
struct WeightedMass {
    using Result = Totals<1>;

    const Complex<Real>* psi;
    const Real* weight = nullptr;

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        totals.add(0, density(psi[p.offset]) * (weight ? weight[p.offset] : 1));
    }
};

/// Where DensityMoments keeps its totals; those by axis take three places.
namespace moment {
inline constexpr int mass = 0, potential = 1, contact = 2, lhy = 3, first = 4, second = 7, peak = 10,
                     edge = 11;
}

template <class Real>
struct DensityMoments {
    using Result = Totals<moment::peak, 4>;

    const Complex<Real>* psi;
    const Real* potential;  ///< May be null.
    bool with_lhy;
    int points[3];

    UNDULA_HD void operator()(const Point& p, Result& totals) const {
        const double rho = density(psi[p.offset]);
        totals.add(moment::mass, rho);
        totals.add(moment::contact, rho * rho);
        if (potential) totals.add(moment::potential, rho * potential[p.offset]);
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
