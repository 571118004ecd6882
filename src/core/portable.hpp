// The vocabulary of code that g++, nvcc and NVRTC all compile. NVRTC has no standard library, so
// such code includes only other portable headers.
#pragma once

#ifdef __CUDACC__
#define UNDULA_HD __host__ __device__ __forceinline__
#define UNDULA_UNROLL _Pragma("unroll")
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

/// A value in every lane. Subtracting zero, unlike adding it, costs nothing.
template <class V>
UNDULA_HD V broadcast(RealOf<V> value) {
    return value - V{};
}

template <class V>
UNDULA_HD V square_root(V v) {
#ifdef __CUDA_ARCH__
    return sqrt(v);
#else
    const auto root = [](RealOf<V> x) -> RealOf<V> {
        if constexpr (sizeof(x) == sizeof(float)) return __builtin_sqrtf(x);
        return __builtin_sqrt(x);
    };
    if constexpr (Lanes<V>::count == 1) {
        return root(v);
    } else {
        for (int lane = 0; lane < Lanes<V>::count; ++lane) v[lane] = root(v[lane]);
        return v;
    }
#endif
}

}  // namespace undula
