// The solver's bodies for for_each. kernels.cu instantiates them for the GPU.
#pragma once

#include <cmath>

#include "core/random.hpp"
#include "device/for_each.hpp"
#include "gpe/components.hpp"
#include "gpe/line_flows.hpp"

namespace undula::gpe {

/// values *= factor, and times `others` if there are any.
template <class Real>
struct Product {
    Complex<Real>* values;
    const Complex<Real>* others;
    Complex<Real> factor;

    UNDULA_HD void operator()(const Point& p) const {
        const Complex<Real> value = values[p.offset] * factor;
        values[p.offset] = others ? value * others[p.offset] : value;
    }
};

template <class From, class To>
struct Convert {
    const Complex<From>* from;
    Complex<To>* to;

    UNDULA_HD void operator()(const Point& p) const {
        to[p.offset] = {static_cast<To>(from[p.offset].re), static_cast<To>(from[p.offset].im)};
    }
};

template <class Real>
struct TotalDensity {
    Components<Real> state;
    Real* density;

    UNDULA_HD void operator()(const Point& p) const { density[p.offset] = state.density(p.offset); }
};

/// Multiplies by (zeta - core)/sqrt(|zeta - core|^2 + 0.2) for each unit of charge, with zeta = x + i y.
template <class Real>
struct Imprint {
    Components<Real> state;
    Ramp<double> x;
    Ramp<double> y;
    const Core* cores;
    int count;

    UNDULA_HD void operator()(const Point& p) const {
        Complex<double> product{1, 0};
        for (int n = 0; n < count; ++n) {
            const Core core = cores[n];
            const Complex<double> arm{x(1.0 * p.index[0]) - core.x, y(1.0 * p.index[1]) - core.y};
            const Complex<double> factor =
                scaled(core.charge > 0 ? arm : conj(arm), 1 / square_root(norm(arm) + 0.2));
            for (int turn = absolute(core.charge); turn > 0; --turn) product = product * factor;
        }
        const Complex<Real> factor{static_cast<Real>(product.re), static_cast<Real>(product.im)};
        for (int j = 0; j < state.count; ++j) state[j][p.offset] = state[j][p.offset] * factor;
    }
};

template <class Real>
struct AddNoise {
    Components<Real> state;
    double deviation;  ///< Of each part.
    std::uint64_t seed;
    int stream;
    Index first;  ///< The place in the whole grid of the point at offset 0.

    UNDULA_HD void operator()(const Point& p) const {
        Random random(seed, stream, first + p.offset);
        for (int j = 0; j < state.count; ++j) {
            const Complex<double> noise = scaled(random.normals(), deviation);
            state[j][p.offset] =
                state[j][p.offset] + Complex<Real>{static_cast<Real>(noise.re), static_cast<Real>(noise.im)};
        }
    }
};

/// 1 - exp(-W duration).
template <class Real>
struct AbsorbedShare {
    const Real* absorber;
    double duration;
    Real* share;

    UNDULA_HD void operator()(const Point& p) const {
        share[p.offset] = static_cast<Real>(-std::expm1(-absorber[p.offset] * duration));
    }
};

/// A table as a sum of products of one factor for each axis.
template <class Real>
struct GaussianSum {
    static constexpr int unroll = 4;

    Real* table;
    const double* factors[3];  ///< Indexed [index along the axis][term].
    int terms;                 ///< A multiple of `unroll`.

    UNDULA_HD void operator()(const Point& p) const {
        const double* const x = factors[0] + Index{p.index[0]} * terms;
        const double* const y = factors[1] + Index{p.index[1]} * terms;
        const double* const z = factors[2] + Index{p.index[2]} * terms;
        double sums[unroll] = {};
        for (int first = 0; first < terms; first += unroll) {
            for (int n = 0; n < unroll; ++n) sums[n] += x[first + n] * y[first + n] * z[first + n];
        }
        table[p.offset] = static_cast<Real>((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
};

/// 1/k^2, times 1 - 3 j1(kR)/(kR) if the dipolar kernel is cut off at a radius R > 0; 0 at k = 0.
template <class Real>
struct CutCoulomb {
    Real* table;
    int x_length;
    double step[3];
    double radius;

    UNDULA_HD void operator()(const Point& p) const {
        const double kx = step[0] * fft::mode_number(p.index[0], x_length);
        const double ky = step[1] * p.index[1];
        const double kz = step[2] * p.index[2];
        const double k2 = kx * kx + ky * ky + kz * kz;
        table[p.offset] =
            static_cast<Real>(k2 == 0 ? 0 : (radius > 0 ? cut(radius * std::sqrt(k2)) : 1) / k2);
    }

    UNDULA_HD static double cut(double x) {
        if (x > 1) return 1 - 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
        double sum = 0;  // the Taylor series, where that would cancel
        double term = -1;
        for (int n = 1; n <= 10; ++n) {
            term *= -x * x / (2 * n * (2 * n + 3));
            sum += term;
        }
        return sum;
    }
};

/// One stage of Li's predictor-corrector: the solution of i dpsi/dt = p psi - q after dt, with p (the
/// potential) and q (rotation Lz psi) frozen at the state `frozen`.
template <class Real>
struct FrozenStep {
    const Complex<Real>* psi;
    const Complex<Real>* frozen;
    const Complex<Real>* q;  ///< Null without rotation.
    const Real* potential;   ///< May be null.
    LocalTerms<Real> local;  ///< For x, y and z, in that order.
    Real dt;
    Complex<Real>* result;
    bool average;  ///< Whether to store the mean of the solution and `frozen`.

    UNDULA_HD void operator()(const Point& at) const {
        const Complex<Real> state = frozen[at.offset];
        const Real p = local(at.index[0], at.index[1], static_cast<Real>(at.index[2]), norm(state)) +
                       (potential ? potential[at.offset] : 0);
        // exp(-i p dt) psi + i dt q exp(-i p dt/2) sinc(p dt/2), which unlike q/p is finite at p = 0.
        const Real angle = p * dt / 2;
        const Complex<Real> half = cis_pi(angle * static_cast<Real>(-1 / pi));
        Complex<Real> value = psi[at.offset] * cis_pi(angle * static_cast<Real>(-2 / pi));
        if (q)
            value = value + q[at.offset] * half * Complex<Real>{0, angle == 0 ? dt : -dt * half.im / angle};
        result[at.offset] = average ? scaled(value + state, Real{0.5}) : value;
    }
};

}  // namespace undula::gpe
