// Vectors for the CPU, and the choice among its instruction sets at run time.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

// Other processors take vectors of 16 bytes alone. So does the sanitized build, which that makes much
// shorter.
#if defined(__x86_64__) && !defined(UNDULA_SANITIZE)
#define UNDULA_WIDE_VECTORS
#endif

namespace undula {

template <class Real, int Bytes>
using Vector [[gnu::vector_size(Bytes)]] = Real;

// In a large function, g++ takes a wide vector's broadcast and fused product lane by lane, and intrinsics
// cannot be called from code that has no instruction set until `Target` takes it in.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__NO_INLINE__) && !defined(__clang__) && \
    !defined(__CUDACC__)
inline constexpr bool spells_out_instructions = true;
#else
inline constexpr bool spells_out_instructions = false;
#endif

template <class V>
    requires requires(V v) { v[0]; }
struct Lanes<V> {
    using Real = decltype(+V{}[0]);
    using Bits = decltype(V{} < V{});
    static constexpr int count = sizeof(V) / sizeof(Real);
    static constexpr bool is_spelt_out = spells_out_instructions && sizeof(V) > 16;

    UNDULA_HD static V spread(Real value) {
        if constexpr (is_spelt_out) {
            V all;
            if constexpr (sizeof(Real) == 4) asm("vbroadcastss %1, %0" : "=v"(all) : "vm"(value));
            if constexpr (sizeof(Real) == 8) asm("vbroadcastsd %1, %0" : "=v"(all) : "vm"(value));
            return all;
        } else {
            return value - V{};  // subtracting zero, unlike adding it, costs nothing
        }
    }

    UNDULA_HD static V fuse(V a, V b, V c) {
        if constexpr (is_spelt_out) {
            if constexpr (sizeof(Real) == 4) asm("vfmadd231ps %2, %1, %0" : "+v"(c) : "v"(a), "vm"(b));
            if constexpr (sizeof(Real) == 8) asm("vfmadd231pd %2, %1, %0" : "+v"(c) : "v"(a), "vm"(b));
        } else {
            for (int lane = 0; lane < count; ++lane) c[lane] = std::fma(a[lane], b[lane], c[lane]);
        }
        return c;
    }
};

enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this processor has. UNDULA_SIMD=baseline or avx2 in the environment caps it.
InstructionSet best_instruction_set();
const char* name_of(InstructionSet set);

/// While it lives, this thread rounds results below the normal numbers to 0. Ahead of every wavefront lies a
/// band of such numbers, and some processors take a hundred times as long over each.
class FlushToZero {
public:
    FlushToZero();
    FlushToZero(const FlushToZero&) = delete;
    FlushToZero& operator=(const FlushToZero&) = delete;
    ~FlushToZero();

private:
    [[maybe_unused]] unsigned saved_ = 0;
};

/// `Target<bytes>::run(body)` compiles `body`, and all that it calls, for vectors of that many bytes.
/// Nothing else in the program uses those instructions, so it runs on every processor.
template <int Bytes>
struct Target {
    template <class Body>
    [[gnu::flatten, gnu::noinline]] static void run(const Body body) {
        body();
    }
};

#ifdef UNDULA_WIDE_VECTORS
template <>
struct Target<32> {
    template <class Body>
    [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] static void run(const Body body) {
        body();
    }
};

template <>
struct Target<64> {
    template <class Body>
    [[gnu::flatten, gnu::noinline, gnu::target("avx512f,avx512dq,avx512vl,fma")]] static void run(
        const Body body) {
        body();
    }
};
#endif

/// Calls `use.operator()<V>()` with the vector of `Real` that `set` works on.
template <class Real, class Use>
auto with_vector([[maybe_unused]] InstructionSet set, const Use& use) {
#ifdef UNDULA_WIDE_VECTORS
    if (set == InstructionSet::avx512) return use.template operator()<Vector<Real, 64>>();
    if (set == InstructionSet::avx2) return use.template operator()<Vector<Real, 32>>();
#endif
    return use.template operator()<Vector<Real, 16>>();
}

}  // namespace undula

/// Expands to `declaration<V>` for plain numbers and for every vector that `with_vector` may choose.
// clang-format off
#ifdef UNDULA_WIDE_VECTORS
#define UNDULA_FOR_EACH_VECTOR(declaration)                                                            \
    declaration<float>;  declaration<Vector<float, 16>>;  declaration<Vector<float, 32>>;              \
    declaration<double>; declaration<Vector<double, 16>>; declaration<Vector<double, 32>>;             \
    declaration<Vector<float, 64>>; declaration<Vector<double, 64>>
#else
#define UNDULA_FOR_EACH_VECTOR(declaration)                                                            \
    declaration<float>; declaration<Vector<float, 16>>; declaration<double>; declaration<Vector<double, 16>>
#endif
// clang-format on
