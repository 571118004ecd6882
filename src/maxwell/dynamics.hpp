#pragma once

#include "fdtd/wavefield.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

/// As `Scheme::start`, under any plan.
std::unique_ptr<fdtd::Wavefield> make_wavefield(Scheme scheme, const fdtd::Plan& plan, const Device& device);

}  // namespace undula::maxwell
