#pragma once

#include "device/placement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

/// What `problem` needs, worked out without allocating anything. If the stages `overlap`, each is freed only
/// once the next stands.
Demand demand_of(const Problem& problem, const Resources& resources, bool overlap = false);

}  // namespace undula::gpe
