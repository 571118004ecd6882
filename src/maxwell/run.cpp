#include "maxwell/run.hpp"

#include <utility>

#include "fdtd/run.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    if (!job.enlist(most_ranks(problem), "each needs two x planes")) return;
    fdtd::run(discretise(std::move(problem), job.resources(), job.is_dry_run(), job.team()), job);
}

}  // namespace undula::maxwell
