// Run-time compilation with NVRTC, which needs no GPU.
#pragma once

#include <string>

#include "device/kernel_cache.hpp"

namespace undula::gpu {

/// Machine code for `source`, which may include the portable headers, on `architecture` (90 for sm_90).
std::string compile(const std::string& source, int architecture, const KernelCache& cache);

/// These two throw Error if NVRTC cannot be loaded.
bool can_compile_for(int architecture);
/// Such as "13.0".
std::string compiler_version();

}  // namespace undula::gpu
