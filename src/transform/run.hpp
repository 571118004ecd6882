// The solver "fft": the transform of an array in one file, into another.
#pragma once

#include <span>

#include "io/job.hpp"
#include "io/keys.hpp"

namespace undula::transform {

std::span<const io::Key> keys();
void run_case(const Case& description, io::Job& job);

}  // namespace undula::transform
