// The vocabulary of code that g++, nvcc and NVRTC all compile. NVRTC has no standard library, so
// such code includes only other portable headers.
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

#ifdef __CUDACC__
#define UNDULA_HD __host__ __device__ __forceinline__
#define UNDULA_UNROLL _Pragma("unroll")
#elif defined(UNDULA_SANITIZE)  // inlining all their checks would take long to compile
#define UNDULA_HD inline
#define UNDULA_UNROLL
#else
#define UNDULA_HD [[gnu::always_inline]] inline
#define UNDULA_UNROLL _Pragma("GCC unroll 16")
#endif

namespace undula {

using Index = long long;

inline constexpr double pi = 3.141592653589793;

/// A number, or a vector of them that the CPU works on as one. Physics is written once for both.
template <class V>
struct Lanes;

template <>
struct Lanes<double> {
    using Real = double;
    using Bits = long long;
    static constexpr int count = 1;
};

template <>
struct Lanes<float> {
    using Real = float;
    using Bits = int;
    static constexpr int count = 1;
};

template <class V>
using RealOf = typename Lanes<V>::Real;

template <class T>
UNDULA_HD constexpr T ceil_div(T a, T b) {
    return (a + b - 1) / b;
}

/// A value in every lane.
template <class V>
UNDULA_HD V broadcast(RealOf<V> value) {
    if constexpr (Lanes<V>::count == 1) {
        return value - V{};
    } else {
        return Lanes<V>::spread(value);
    }
}

/// `f` of each lane; the compiler makes one instruction of it again.
template <class V, class F>
UNDULA_HD V each_lane(V v, const F& f) {
    if constexpr (Lanes<V>::count == 1) {
        return f(v);
    } else {
        V result{};
        for (int lane = 0; lane < Lanes<V>::count; ++lane) result[lane] = f(v[lane]);
        return result;
    }
}

/// a b + c, rounded once.
template <class V>
UNDULA_HD V fused(V a, V b, V c) {
#ifdef __CUDA_ARCH__
    return fma(a, b, c);
#else
    if constexpr (Lanes<V>::count == 1) {
        return std::fma(a, b, c);
    } else {
        return Lanes<V>::fuse(a, b, c);
    }
#endif
}

template <class V>
UNDULA_HD V square_root(V v) {
#ifdef __CUDA_ARCH__
    return sqrt(v);
#else
    return each_lane(v, [](RealOf<V> x) { return std::sqrt(x); });
#endif
}

template <class V>
UNDULA_HD V nearest_integer(V v) {
#ifdef __CUDA_ARCH__
    return rint(v);
#else
    return each_lane(v, [](RealOf<V> x) { return std::rint(x); });
#endif
}

template <class V>
UNDULA_HD V exponential(V v) {
#ifdef __CUDA_ARCH__
    return exp(v);
#else
    return each_lane(v, [](RealOf<V> x) { return std::exp(x); });
#endif
}

template <class V>
UNDULA_HD V logarithm(V v) {
#ifdef __CUDA_ARCH__
    return log(v);
#else
    return each_lane(v, [](RealOf<V> x) { return std::log(x); });
#endif
}

template <class V>
UNDULA_HD V absolute(const V& v) {
    return v < 0 ? -v : v;
}

template <class V>
UNDULA_HD RealOf<V> sum_of_lanes(const V& v) {
    if constexpr (Lanes<V>::count == 1) {
        return v;
    } else {
        RealOf<V> sum = 0;
        for (int lane = 0; lane < Lanes<V>::count; ++lane) sum += v[lane];
        return sum;
    }
}

/// Whether a comparison holds in any lane.
template <class Mask>
UNDULA_HD bool any_lane(const Mask& holds) {
    if constexpr (sizeof(Mask) == sizeof(bool)) {
        return holds;
    } else {
        Index words[sizeof(Mask) / sizeof(Index)];
        __builtin_memcpy(words, &holds, sizeof holds);
        Index any = 0;
        for (const Index word : words) any |= word;
        return any != 0;
    }
}

/// As many neighbours as V has lanes, from any address.
template <class V, class T>
UNDULA_HD V load_lanes(const T* from) {
    if constexpr (Lanes<V>::count == 1) {
        return *from;
    } else {
        V v;
        __builtin_memcpy(&v, from, sizeof v);
        return v;
    }
}

template <class V, class T>
UNDULA_HD void store_lanes(T* to, const V& v) {
    if constexpr (Lanes<V>::count == 1) {
        *to = v;
    } else {
        __builtin_memcpy(to, &v, sizeof v);
    }
}

}  // namespace undula
