// Complex arithmetic for host and device, on numbers and on vector lanes.
#pragma once

#include "core/portable.hpp"

namespace undula {

/// Aligned so that a GPU moves one in a single instruction.
template <class V>
struct alignas(sizeof(V) <= 8 ? 2 * sizeof(V) : sizeof(V)) Complex {
    V re;
    V im;
};

template <class V>
UNDULA_HD Complex<V> operator+(const Complex<V>& a, const Complex<V>& b) {
    return {a.re + b.re, a.im + b.im};
}

template <class V>
UNDULA_HD Complex<V> operator-(const Complex<V>& a, const Complex<V>& b) {
    return {a.re - b.re, a.im - b.im};
}

/// The second factor may be one number for all lanes.
template <class V, class W>
UNDULA_HD Complex<V> operator*(const Complex<V>& a, const Complex<W>& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V, class W>
UNDULA_HD Complex<V> scaled(const Complex<V>& a, const W& factor) {
    return {a.re * factor, a.im * factor};
}

template <class V>
UNDULA_HD Complex<V> conj(const Complex<V>& a) {
    return {a.re, -a.im};
}

/// i conj(a). Applied before and after a forward transform, it makes the inverse at no cost.
template <class V>
UNDULA_HD Complex<V> swapped(const Complex<V>& a) {
    return {a.im, a.re};
}

/// |a|^2.
template <class V>
UNDULA_HD V norm(const Complex<V>& a) {
    return a.re * a.re + a.im * a.im;
}

/// c0 + c1 x + c2 x^2 + ... The higher terms go in pairs, which halves the chain of dependent operations
/// that a CPU would wait for; the lowest two go by Horner's rule, which rounds best.
template <class V, class... Higher>
UNDULA_HD V paired_terms(const V& x, const V& x2, double c0, double c1, Higher... higher) {
    using Real = RealOf<V>;
    const V pair = x * static_cast<Real>(c1) + static_cast<Real>(c0);
    if constexpr (sizeof...(higher) == 0) {
        return pair;
    } else if constexpr (sizeof...(higher) == 1) {
        return x2 * static_cast<Real>((higher, ...)) + pair;
    } else {
        return x2 * paired_terms(x, x2, higher...) + pair;
    }
}

template <class V, class... Higher>
UNDULA_HD V polynomial(const V& x, double c0, Higher... higher) {
    return paired_terms(x, x * x, higher...) * x + static_cast<RealOf<V>>(c0);
}

/// exp(i pi x), to within two rounding errors, without a branch or a table.
///
/// Phases are kept in units of pi because the nearest integer n then splits off exactly, whatever
/// the size of x. What is left goes into Chebyshev fits on [-1/2, 1/2], and n sets the sign.
/// Where x has no digits left after the point, the phase means nothing, but the modulus is still 1.
template <class V>
UNDULA_HD Complex<V> cis_pi(const V& x) {
    using Real = RealOf<V>;
    using Bits = typename Lanes<V>::Bits;
    constexpr bool single = sizeof(Real) == sizeof(float);
    constexpr Real rounder = single ? 0x1.8p23 : 0x1.8p52;  // adding it leaves n in the lowest bits

    const V r = x - nearest_integer(x);
    const V u = r * r;
    V sine;
    V cosine;
    if constexpr (single) {
        sine = polynomial(u, 3.14159264, -5.16771008, 2.55007739, -0.598290411, 0.0776559123);
        cosine = polynomial(u, 1, -4.9348022, 4.05871141, -1.33523996, 0.235074368, -0.0246271116);
    } else {
        sine = polynomial(u, pi, -5.167712780049969, 2.5501640398773007, -0.5992645293189447,
                          0.0821458865731029, -0.007370430505916944, 0.0004662998161898394,
                          -2.1903497074626018e-05, 7.697826768224191e-07);
        cosine = polynomial(u, 1, -4.934802200544679, 4.058712126416736, -1.3352627688518803,
                            0.2353306302721577, -0.02580689002587539, 0.001929562652479866,
                            -0.00010458286368326585, 4.166399462726949e-06);
    }
    const Bits sign = __builtin_bit_cast(Bits, x + rounder) << (8 * sizeof(Real) - 1);
    return {__builtin_bit_cast(V, __builtin_bit_cast(Bits, cosine) ^ sign),
            __builtin_bit_cast(V, __builtin_bit_cast(Bits, sine * r) ^ sign)};
}

/// arg(z)/pi in [-1, 1] for f64, to within two rounding errors, with one division and no branch. 0 for z = 0.
///
/// Mirrors, and a turn by 45 degrees, bring z within 22.5 degrees of the real axis, where a Chebyshev fit
/// holds.
template <class V>
UNDULA_HD V arg_pi(const Complex<V>& z) {
    const V x = absolute(z.re);
    const V y = absolute(z.im);
    const V low = y > x ? x : y;
    const V high = y > x ? y : x + 1e-300;
    const V turn = low > 0.41421356 * high ? broadcast<V>(1) : V{};
    const V t = (low - turn * high) / (high + turn * low);
    V angle =
        0.25 * turn + t * polynomial(t * t, 0.31830988618379064, -0.10610329539458128, 0.0636619772331091,
                                     -0.04547284054962621, 0.035367749421264014, -0.028936829067455972,
                                     0.02447787714828144, -0.021136476996196408, 0.018106347345718678,
                                     -0.013839613896490289, 0.0067267824455824144);
    angle = y > x ? 0.5 - angle : angle;
    angle = z.re < 0 ? 1 - angle : angle;
    return z.im < 0 ? -angle : angle;
}

}  // namespace undula
