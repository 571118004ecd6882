// Sokurov's test integral, sin(e^x + e^y) over [0, 5]², by the midpoint rule as one would write it by hand.
#pragma once

#include "device/gpu.hpp"

namespace undula::bench {

/// The compiler may take e^y out of the inner loop, as Undula does. Nothing is factorised.
double plain_midpoint_on_gpu(gpu::Context& context, int intervals);

}  // namespace undula::bench
