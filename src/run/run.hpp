#pragma once

#include "io/job.hpp"

namespace undula {

/// All of the venue's ranks call it. The first one's result counts.
Result run(const Case& description, const RunOptions& options, const io::Venue& venue);

/// The same, but it throws `io::AlreadyDone` if there is nothing to do.
Result run_unless_done(const Case& description, const RunOptions& options, const io::Venue& venue);

}  // namespace undula
