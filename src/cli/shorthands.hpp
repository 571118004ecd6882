// The cases that some commands stand for.
#pragma once

#include <string>
#include <vector>

#include "undula/case.hpp"

namespace undula::cli {

/// One atom is paired with itself.
Case pair_case(const std::vector<std::string>& atoms, bool with_table);

struct IntegralWords {
    std::string formula;
    std::vector<std::string> limits;  ///< Such as "x=0:1".
    Value keys = Value::Table{};
};

Case integral_case(const IntegralWords& words);

/// The words between commas.
Value::List items_of(const std::string& text);

}  // namespace undula::cli
