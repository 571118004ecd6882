#pragma once

#include "fdtd/wavefield.hpp"
#include "wave/plan.hpp"

namespace undula::wave {

/// As `Scheme::start`, under any plan.
std::unique_ptr<fdtd::Wavefield> make_wavefield(Scheme scheme, Plan plan, const Device& device);

}  // namespace undula::wave
