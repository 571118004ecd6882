// A result as text for a person.
#pragma once

#include <string>

#include "undula/run.hpp"

namespace undula::cli {

/// A summary as a short table. Neighbouring sections with the same keys stand side by side.
std::string tabulate(const Value& summary);

/// A few rows of a table, without the columns that are the same in all rows.
std::string excerpt(const Table& table);

}  // namespace undula::cli
