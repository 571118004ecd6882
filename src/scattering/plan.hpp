#pragma once

#include "io/job.hpp"
#include "scattering/phase_batch.hpp"
#include "scattering/problem.hpp"

namespace undula::scattering {

/// The memory and the files that a run needs, and whether a GPU would beat so many threads.
io::Plan plan_of(const Problem& problem, int threads);

/// The memory for a model's likelihood on one mesh, and for its phases.
Demand demand_of(const Model& model);
Demand demand_of(const Model& model, const PhaseBatch::Wanted& wanted);

}  // namespace undula::scattering
