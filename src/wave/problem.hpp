// A wave case, checked, in the user's own terms.
#pragma once

#include <span>
#include <string>

#include "fdtd/problem.hpp"
#include "undula/case.hpp"

namespace undula::wave {

struct Problem : fdtd::Problem {
    int order = 2;
    FieldPointer speed;
    FieldPointer initial;       ///< Null for a field at rest.
    std::string sources_label;  ///< Names them in messages.
};

std::span<const io::Key> keys();

/// Throws InputError. What depends on the values of the fields is left to `discretise`.
Problem read_case(const Case& description);

}  // namespace undula::wave
