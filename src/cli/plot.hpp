#pragma once

#include <string>
#include <vector>

namespace undula::cli {

/// Replaces this process by the Python package's program, which draws the pictures. Throws InputError if
/// there is no Python.
[[noreturn]] void hand_over_to_python(const std::vector<std::string>& words);

}  // namespace undula::cli
