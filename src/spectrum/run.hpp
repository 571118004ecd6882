#pragma once

#include "io/job.hpp"
#include "undula/case.hpp"

namespace undula::spectrum {

void run_case(const Case& description, io::Job& job);

}  // namespace undula::spectrum
