#pragma once

#include <string_view>

namespace undula::io {

/// A positive wall-clock time in seconds. It is a number of seconds, numbers with the units s, min, h and d,
/// or as Slurm has it: minutes:seconds, hours:minutes:seconds, or those after "days-". Throws InputError,
/// which begins with `label`.
double duration_of(std::string_view text, std::string_view label);

}  // namespace undula::io
