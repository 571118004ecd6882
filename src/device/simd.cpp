#include "device/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace undula {

InstructionSet best_instruction_set() {
    InstructionSet best = InstructionSet::baseline;
#ifdef UNDULA_WIDE_VECTORS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) best = InstructionSet::avx2;
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        best = InstructionSet::avx512;
#endif
    if (const char* cap = std::getenv("UNDULA_SIMD")) {
        for (const InstructionSet set : {InstructionSet::baseline, InstructionSet::avx2}) {
            if (std::string_view(cap) == name_of(set)) best = std::min(best, set);
        }
    }
    return best;
}

const char* name_of(InstructionSet set) {
    if (set == InstructionSet::avx512) return "avx512";
    return set == InstructionSet::avx2 ? "avx2" : "baseline";
}

#ifdef __x86_64__
FlushToZero::FlushToZero() : saved_(_mm_getcsr()) {
    _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON);
}

FlushToZero::~FlushToZero() {
    _mm_setcsr(saved_);
}
#else
FlushToZero::FlushToZero() = default;
FlushToZero::~FlushToZero() = default;
#endif

}  // namespace undula
