// Stands in for cuda_context.cpp in a build without CUDA.
#include "device/gpu.hpp"

namespace undula::gpu {

Survey survey() {
    return {.obstacle = "this build has no GPU code; install nvcc 12 or later and build again",
            .is_absent = true};
}

}  // namespace undula::gpu
