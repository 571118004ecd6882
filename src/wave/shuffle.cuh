// What the stencil kernels ask of a warp.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

/// A thread's `Count` nodes of a line, with `Reach` more at each end from the lanes beside it. The first and
/// last lanes get wrong ones, which is what a block's halo is for.
template <class Real, int Count, int Reach>
struct Widened {
    Real values[Count + 2 * Reach];

    template <class Own>
    __device__ __forceinline__ explicit Widened(const Own& own) {
        UNDULA_UNROLL
        for (int n = 0; n < Count; ++n) values[Reach + n] = own[n];
        UNDULA_UNROLL
        for (int m = 0; m < Reach; ++m) {
            values[Reach - 1 - m] = __shfl_up_sync(~0U, own[Count - 1 - m % Count], 1 + m / Count);
            values[Reach + Count + m] = __shfl_down_sync(~0U, own[m % Count], 1 + m / Count);
        }
    }

    __device__ __forceinline__ Real operator[](int n) const { return values[Reach + n]; }
};

__device__ __forceinline__ void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

}  // namespace undula::wave
