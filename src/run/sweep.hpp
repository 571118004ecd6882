#pragma once

#include "io/job.hpp"

namespace undula {

/// Runs each combination of a case's `[sweep]` into a folder of its own, and collects their summaries in
/// `job`. All are checked first. Once all have run, it throws RunError if any has failed.
void run_sweep(const Case& description, const RunOptions& options, const io::Venue& venue, io::Job& job);

}  // namespace undula
