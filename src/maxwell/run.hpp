#pragma once

#include "io/job.hpp"

namespace undula::maxwell {

/// Runs a case with `solver = "maxwell"`.
void run_case(const Case& description, io::Job& job);

}  // namespace undula::maxwell
