// The bodies for for_each that make images. kernels.cu instantiates them for the GPU.
#pragma once

#include "gpe/integrals.hpp"

namespace undula::gpe {

/// The density summed along an axis. The point's last two indices are those before that axis and after it.
template <class Real>
struct ColumnSum {
    const Complex<Real>* psi;
    int length;
    Index inner;  ///< The stride along the axis.
    double spacing;
    Complex<Real>* column;

    UNDULA_HD void operator()(const Point& p) const {
        const Complex<Real>* const line = psi + Index{p.index[1]} * length * inner + p.index[2];
        double sum = 0;
        for (int n = 0; n < length; ++n) sum += density(line[n * inner]);
        column[p.offset] = {static_cast<Real>(spacing * sum), 0};
    }
};

/// factor |spectrum|^2, with the wave numbers along y and z in ascending order.
template <class Real>
struct CentredPower {
    const Complex<Real>* spectrum;
    int points[2];
    double factor;
    Complex<Real>* power;

    UNDULA_HD void operator()(const Point& p) const {
        Index from = p.index[0];
        UNDULA_UNROLL
        for (int a = 0; a < 2; ++a)
            from = from * points[a] + (p.index[a + 1] + (points[a] + 1) / 2) % points[a];
        power[p.offset] = {static_cast<Real>(factor * density(spectrum[from])), 0};
    }
};

}  // namespace undula::gpe
