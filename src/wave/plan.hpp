// How a scheme will run on a device, settled before anything is allocated.
#pragma once

#include "wave/bricks.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

struct Plan : fdtd::Plan {
    Bricks bricks;  ///< For a GPU's passes of several steps.
};

/// Throws InputError if the case's cap on memory is too tight.
Plan plan_for(const Scheme& scheme, const Device& device);

}  // namespace undula::wave
