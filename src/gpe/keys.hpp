#pragma once

#include <span>

#include "io/keys.hpp"

namespace undula::gpe {

/// Every key that a condensate case may have. Those under `evolve` are a stage's.
std::span<const io::Key> keys();

}  // namespace undula::gpe
