#include "wave/run.hpp"

#include <utility>

#include "fdtd/run.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    if (!job.enlist(most_ranks(problem), "each needs as many x planes as the scheme's order")) return;
    fdtd::run(discretise(std::move(problem), job.resources(), job.is_dry_run(), job.team()), job);
}

}  // namespace undula::wave
