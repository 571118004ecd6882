#pragma once

#include "device/placement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

/// What `problem` needs, worked out without allocating anything.
Demand demand_of(const Problem& problem, const Resources& resources);

}  // namespace undula::gpe
