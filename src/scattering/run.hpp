#pragma once

#include "io/job.hpp"

namespace undula::scattering {

void run_case(const Case& description, io::Job& job);

}  // namespace undula::scattering
