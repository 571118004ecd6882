#pragma once

#include "device/device.hpp"
#include "quadrature/doubling.hpp"
#include "quadrature/integrand.hpp"
#include "undula/resources.hpp"

namespace undula::quadrature {

Lattice lattice_of(std::span<const Comb> combs);

/// Sums an integrand over grids, in an order that the threads do not change. It throws Halt at a value that
/// is not finite. In f32 the formula is in single precision, and the nodes and sums are still made in double.
GridSum lattice_sum(const Integrand& integrand, const Device& device, Precision precision, Effort& effort);

}  // namespace undula::quadrature
