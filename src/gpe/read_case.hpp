#pragma once

#include <span>

#include "gpe/model.hpp"
#include "io/keys.hpp"
#include "undula/case.hpp"

namespace undula::gpe {

/// Every key that a condensate case may have.
std::span<const io::Key> keys();

/// Throws InputError at the first fault. Fields are opened, but their values are not read yet.
Problem read_case(const Case& description);

}  // namespace undula::gpe
