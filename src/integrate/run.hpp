// An integral as a case, which is what `undula integrate` runs.
#pragma once

#include <span>

#include "io/job.hpp"
#include "io/keys.hpp"

namespace undula::integral {

std::span<const io::Key> keys();
void run_case(const Case& description, io::Job& job);

}  // namespace undula::integral
