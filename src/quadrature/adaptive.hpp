#pragma once

#include "device/device.hpp"
#include "quadrature/effort.hpp"
#include "quadrature/integrand.hpp"

namespace undula::quadrature {

/// Globally adaptive cubature in rounds, each of which cuts all the regions that are worth it. The limits
/// rise. It keeps `integral` up to date, and throws Halt.
void adapt(const Integrand& integrand, const std::vector<Limits>& limits, const Device& device,
           Effort& effort, Integral& integral);

}  // namespace undula::quadrature
