#pragma once

#include "fdtd/scheme.hpp"
#include "io/job.hpp"

namespace undula::fdtd {

/// Takes a scheme from its start, or from a checkpoint, to its end, and writes the results.
void run(Scheme&& scheme, io::Job& job);

}  // namespace undula::fdtd
