#pragma once

#include "io/job.hpp"

namespace undula::wave {

/// Runs a case with `solver = "wave"`.
void run_case(const Case& description, io::Job& job);

}  // namespace undula::wave
