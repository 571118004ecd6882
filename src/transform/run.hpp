// The solver "fft": the transform of an array in one file, into another.
#pragma once

#include "io/job.hpp"

namespace undula::transform {

void run_case(const Case& description, io::Job& job);

}  // namespace undula::transform
