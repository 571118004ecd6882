#pragma once

#include "device/device.hpp"
#include "quadrature/effort.hpp"
#include "quadrature/integrand.hpp"

namespace undula::quadrature {

/// Lays out the first regions between rising limits, chooses their rule, and refines them.
/// It keeps `integral` up to date, and throws Halt.
void adapt(const Integrand& integrand, const std::vector<Limits>& limits, const Device& device,
           Effort& effort, Integral& integral);

}  // namespace undula::quadrature
