#pragma once

#include "io/job.hpp"
#include "scattering/problem.hpp"

namespace undula::scattering {

/// The memory and the files that a run needs, and whether a GPU would beat so many threads.
io::Plan plan_of(const Problem& problem, int threads);

}  // namespace undula::scattering
