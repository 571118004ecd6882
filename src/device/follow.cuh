// Closes the gap between two kernels. NVRTC compiles this file.
#pragma once

namespace undula::gpu {

/// Waits until the kernel before has ended. One that is `starting_early` calls this before it touches memory.
__device__ __forceinline__ void follow_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace undula::gpu
