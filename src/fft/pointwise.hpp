// The small loops around a library's transforms.
#pragma once

#include "core/complex.hpp"
#include "device/for_each.hpp"

namespace undula::fft {

template <class Real>
struct Scale {
    const Real* from;
    Real* to;
    Real factor;

    UNDULA_HD void operator()(const Point& point) const { to[point.offset] = from[point.offset] * factor; }
};

/// Makes a half spectrum (outer, n/2 + 1, inner) real at zero and at the Nyquist frequency.
/// It runs over the lines.
template <class Real>
struct MakeEndsReal {
    Complex<Real>* values;
    Index length;
    Index inner;

    UNDULA_HD void operator()(const Point& point) const {
        Complex<Real>* const line =
            values + point.offset / inner * (length / 2 + 1) * inner + point.offset % inner;
        line[0].im = 0;
        if (length % 2 == 0) line[length / 2 * inner].im = 0;
    }
};

/// Turns (first, second, inner) into (second, first, inner). It runs over all the numbers.
template <class Real>
struct SwapAxes {
    const Real* from;
    Real* to;
    Index first;
    Index second;
    Index inner;

    UNDULA_HD void operator()(const Point& point) const {
        const Index row = point.offset / inner;
        to[point.offset] = from[(row % first * second + row / first) * inner + point.offset % inner];
    }
};

}  // namespace undula::fft
