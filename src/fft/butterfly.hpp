// Discrete Fourier transforms of up to 24 values in registers, and how a length splits into them.
#pragma once

#include "core/complex.hpp"

namespace undula::fft {

inline constexpr int max_fused_length = 2048;

/// The factors of a transform's length, one for each stage, in rising order.
struct Radices {
    int count = 0;  ///< 0 if the length does not split.
    int radix[6] = {};

    UNDULA_HD constexpr int sum() const {
        int total = 0;
        for (const int r : radix) total += r;
        return total;
    }
};

UNDULA_HD constexpr bool has_butterfly(int radix) {
    return radix >= 2 && radix <= 24 && radix % 11 != 0 && radix != 13 && radix != 17 && radix != 19 &&
           radix != 23;
}

/// The fewest radices up to `largest` whose product is `length`, and of those the most even.
constexpr Radices choose_radices(int length, int largest) {
    if (length > max_fused_length) return {};
    if (length <= largest && has_butterfly(length)) return {.count = 1, .radix = {length}};
    Radices best;
    for (int last = largest; last >= 2; --last) {
        if (!has_butterfly(last) || length % last != 0) continue;
        Radices trial = choose_radices(length / last, last);
        if (trial.count == 0 || trial.count == 6) continue;
        trial.radix[trial.count++] = last;
        if (best.count == 0 || trial.count < best.count ||
            (trial.count == best.count && trial.sum() < best.sum())) {
            best = trial;
        }
    }
    return best;
}

/// Whether our own transforms cover a length: up to 2048, with no prime factor above 7.
constexpr bool is_fused_length(Index length) {
    return length <= max_fused_length && choose_radices(static_cast<int>(length), 16).count > 0;
}

namespace detail {

/// exp(-2 pi i k/N), correctly rounded: an error here would change the norm at every step.
template <int N>
UNDULA_HD constexpr Complex<double> root(int k) {
    constexpr Complex<double> roots[][4] = {
        {{-0.5, -0.8660254037844386}},
        {{0.30901699437494745, -0.9510565162951535}, {-0.8090169943749475, -0.5877852522924731}},
        {{0.6234898018587335, -0.7818314824680298},
         {-0.2225209339563144, -0.9749279121818236},
         {-0.9009688679024191, -0.4338837391175581}},
        {{0.766044443118978, -0.6427876096865394},
         {0.17364817766693036, -0.984807753012208},
         {-0.5, -0.8660254037844386},
         {-0.9396926207859084, -0.3420201433256687}}};
    k %= N;
    if (k == 0) return {1, 0};
    const Complex<double> w = roots[N / 2 - 1][(2 * k < N ? k : N - k) - 1];
    return {w.re, 2 * k < N ? w.im : -w.im};
}

/// a exp(-2 pi i k/16).
template <class V>
UNDULA_HD Complex<V> turned(Complex<V> a, int k) {
    using Real = RealOf<V>;
    constexpr auto cosine = static_cast<Real>(0.9238795325112867);
    constexpr auto sine = static_cast<Real>(0.3826834323650898);
    constexpr auto diagonal = static_cast<Real>(0.7071067811865476);
    if (k % 4 == 1) a = a * Complex<Real>{cosine, -sine};
    if (k % 4 == 2) a = {(a.re + a.im) * diagonal, (a.im - a.re) * diagonal};
    if (k % 4 == 3) a = a * Complex<Real>{sine, -cosine};
    if (k / 4 % 2 == 1) a = {a.im, -a.re};
    return k / 8 == 1 ? Complex<V>{-a.re, -a.im} : a;
}

/// Pairs j with N - j, so that cosines act on their sums and sines on their differences.
template <int N, class V>
UNDULA_HD void odd_dft(Complex<V>* v) {
    constexpr int half = N / 2;
    const Complex<V> first = v[0];
    Complex<V> sum[half];
    Complex<V> difference[half];
    UNDULA_UNROLL
    for (int j = 0; j < half; ++j) {
        sum[j] = v[j + 1] + v[N - 1 - j];
        difference[j] = v[j + 1] - v[N - 1 - j];
        v[0] = v[0] + sum[j];
    }
    UNDULA_UNROLL
    for (int k = 1; k <= half; ++k) {
        Complex<V> even = first;
        Complex<V> odd;
        UNDULA_UNROLL
        for (int j = 0; j < half; ++j) {
            const Complex<double> w = root<N>((j + 1) * k);
            even = even + scaled(sum[j], static_cast<RealOf<V>>(w.re));
            const Complex<V> term = scaled(difference[j], static_cast<RealOf<V>>(w.im));
            odd = j == 0 ? term : odd + term;
        }
        v[k] = {even.re - odd.im, even.im + odd.re};
        v[N - k] = {even.re + odd.im, even.im - odd.re};
    }
}

}  // namespace detail

/// v[k] = sum over j of v[j] exp(-2 pi i j k/N).
template <int N, class V>
UNDULA_HD void dft(Complex<V>* v) {
    static_assert(has_butterfly(N));
    if constexpr (N == 2) {
        const Complex<V> first = v[0];
        v[0] = first + v[1];
        v[1] = first - v[1];
    } else if constexpr (N % 2 == 1 && N <= 9) {
        detail::odd_dft<N>(v);
    } else {
        // P transforms of length Q, then Q of length P. Coprime factors need no twiddles between them
        // (Good and Thomas); the others are powers of two (Cooley and Tukey).
        constexpr int P = N % 2 == 1 ? 3 : (N == 4 || N == 8 ? 2 : (N == 16 ? 4 : N & -N));
        constexpr int Q = N / P;
        constexpr bool coprime = Q % 2 == 1;
        Complex<V> rows[P][Q];
        UNDULA_UNROLL
        for (int p = 0; p < P; ++p) {
            UNDULA_UNROLL
            for (int q = 0; q < Q; ++q) rows[p][q] = v[(q * P + (coprime ? p * Q : p)) % N];
            dft<Q>(rows[p]);
        }
        UNDULA_UNROLL
        for (int q = 0; q < Q; ++q) {
            Complex<V> column[P];
            UNDULA_UNROLL
            for (int p = 0; p < P; ++p) column[p] = detail::turned(rows[p][q], coprime ? 0 : p * q * 16 / N);
            dft<P>(column);
            UNDULA_UNROLL
            for (int p = 0; p < P; ++p) v[q + p * Q] = column[coprime ? (q + p * Q) % P : p];
        }
    }
}

}  // namespace undula::fft
