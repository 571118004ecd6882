#pragma once

#include <string>
#include <string_view>

#include "undula/value.hpp"

namespace undula::io {

/// As `to_json`, but an infinity is the text "inf" or "-inf", so that the case can be run again.
std::string case_to_json(const Value& settings);

/// Null unless the text is JSON, nested no deeper than a case can be.
Value from_json(std::string_view text);

}  // namespace undula::io
