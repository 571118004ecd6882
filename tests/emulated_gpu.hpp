// A GPU made of host code, so that a machine without one still tests kernels, launches and queues.
#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"

namespace undula::test {

/// Kernels that would go to NVRTC go to the host's compiler, and their threads take turns. Nothing runs until
/// somebody waits for it, and then the queues advance in a seeded random order, so a missing wait shows.
/// Fresh memory holds NaN. Kernels that are compiled ahead of time cannot run on it.
Device emulated_gpu(unsigned seed = 0, int shared_bytes = 227 << 10);

/// The sources of the kernels that such a device has been asked for.
std::vector<std::string> kernel_sources(const Device& emulated);

}  // namespace undula::test
