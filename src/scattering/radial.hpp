#pragma once

#include "scattering/local.hpp"
#include "scattering/method.hpp"

namespace undula::scattering {

/// The radial equation, which takes jumps and hard cores in its stride. Each `level` halves its steps.
/// Null if they would be too many.
std::unique_ptr<Method> radial_method(const Device& device, const LocalPotential& potential, double mass,
                                      const std::vector<Channel>& channels, double highest_momentum,
                                      int level, const Poll& poll);

}  // namespace undula::scattering
