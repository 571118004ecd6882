// The exponential and the logarithm in f64, for a number or a whole vector at once. They are good to two
// rounding errors, and have no branch, so they take only arguments whose results are normal numbers.
#pragma once

#include "core/complex.hpp"
#include "core/portable.hpp"

namespace undula {

/// Adding it leaves the nearest integer in the lowest bits.
inline constexpr double integer_maker = 0x1.8p52;
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

template <class V>
UNDULA_HD V lane_exp(const V& x) {
    using Bits = typename Lanes<V>::Bits;
    const V shifted = x * 1.4426950408889634 + integer_maker;
    const V n = shifted - integer_maker;
    const V r = x - n * ln2_high - n * ln2_low;
    const V power =
        polynomial(r, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                   1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
    return __builtin_bit_cast(V, __builtin_bit_cast(Bits, power) + (__builtin_bit_cast(Bits, shifted) << 52));
}

/// x = 2^n m with m within sqrt(2) of 1, and log m = 2 atanh((m - 1)/(m + 1)).
template <class V>
UNDULA_HD V lane_log(const V& x) {
    using Bits = typename Lanes<V>::Bits;
    const Bits exponent = (__builtin_bit_cast(Bits, x) - 0x3fe6a09e667f3bcdLL) >> 52;
    const V m = __builtin_bit_cast(V, __builtin_bit_cast(Bits, x) - (exponent << 52));
    const V n =
        __builtin_bit_cast(V, exponent + __builtin_bit_cast(long long, integer_maker)) - integer_maker;
    const V s = (m - 1) / (m + 1);
    const V series = polynomial(s * s, 2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15,
                                2.0 / 17, 2.0 / 19);
    return n * ln2_high + (s * series + n * ln2_low);
}

}  // namespace undula
