#pragma once

#include <string>

#include "undula/value.hpp"

namespace undula::io {

/// As `to_json`, but an infinity is the text "inf" or "-inf", so that the case can be run again.
std::string case_to_json(const Value& settings);

}  // namespace undula::io
