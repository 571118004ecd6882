#pragma once

#include <string_view>

#include "undula/case.hpp"

namespace undula::io {

/// Applies "KEY=VALUE", where the value is TOML, or else is taken as text.
void assign(Case& description, std::string_view assignment);

}  // namespace undula::io
