#pragma once

#include <type_traits>

#include "device/simd.hpp"

namespace undula::fdtd {

/// Calls `body.operator()<W>(n)` so as to cover [n, count) once, with vectors that halve towards the end.
template <class V, class Body>
UNDULA_HD void cover(Index n, Index count, const Body& body) {
    for (; n + Lanes<V>::count <= count; n += Lanes<V>::count) body.template operator()<V>(n);
    if constexpr (sizeof(V) > 16) {
        cover<Vector<RealOf<V>, sizeof(V) / 2>>(n, count, body);
    } else if constexpr (Lanes<V>::count > 1) {
        cover<RealOf<V>>(n, count, body);
    }
}

/// As `with_vector`. Without fused instructions each operation is a call, and vectors gain nothing.
template <class Real, class Use>
auto with_fusing_vector(InstructionSet instructions, const Use& use) {
    return with_vector<Real>(instructions, [&]<class Widest>() {
#if defined(__x86_64__) && !defined(__FMA__)
        return use.template operator()<std::conditional_t<sizeof(Widest) == 16, Real, Widest>>();
#else
        return use.template operator()<Widest>();
#endif
    });
}

}  // namespace undula::fdtd
