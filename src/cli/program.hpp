#pragma once

#include <string>
#include <vector>

namespace undula::cli {

/// Does what the words after the program's name say, and returns the exit status.
int program(const std::vector<std::string>& words);

}  // namespace undula::cli
