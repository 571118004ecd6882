#pragma once

#include "io/job.hpp"
#include "undula/case.hpp"

namespace undula::gpe {

/// Runs a condensate case from start to end.
void run_case(const Case& description, io::Job& job);

}  // namespace undula::gpe
