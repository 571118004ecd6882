// Moves a field between grids by Fourier interpolation, one axis after another.
#pragma once

#include "core/complex.hpp"
#include "device/for_each.hpp"

namespace undula::gpe {

/// The points that a new node is interpolated from: `count` of them from `first` on, wrapping around.
struct Taps {
    int first = 0;
    int count = 0;
};

/// For some nodes along one axis. The point's indices are those before that axis, along it and after it.
template <class Real>
struct Interpolate {
    const Complex<Real>* from;
    Complex<Real>* to;  ///< At the first of these nodes.
    int from_length;
    int to_length;
    Index inner;  ///< The stride along the axis.
    const Taps* taps;
    const double* weights;  ///< Indexed [node][tap].
    int width;

    UNDULA_HD void operator()(const Point& p) const {
        const Taps own = taps[p.index[1]];
        const double* const weight = weights + Index{p.index[1]} * width;
        const Complex<Real>* const line = from + Index{p.index[0]} * from_length * inner + p.index[2];
        Complex<double> sum{};
        for (int n = 0, at = own.first; n < own.count; ++n, at = at + 1 < from_length ? at + 1 : 0) {
            const Complex<Real> value = line[at * inner];
            sum = sum + scaled(Complex<double>{value.re, value.im}, weight[n]);
        }
        to[(Index{p.index[0]} * to_length + p.index[1]) * inner + p.index[2]] = {static_cast<Real>(sum.re),
                                                                                 static_cast<Real>(sum.im)};
    }
};

/// Nodes outside the old box get 0. Both grids have the same rank, and both fields are at home.
template <class Real>
void resample(const Device& device, const Complex<Real>* from, const Grid& old_grid, Complex<Real>* to,
              const Grid& new_grid);

}  // namespace undula::gpe
