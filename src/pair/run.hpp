#pragma once

#include "io/job.hpp"

namespace undula::pair {

void run_case(const Case& description, io::Job& job);

}  // namespace undula::pair
