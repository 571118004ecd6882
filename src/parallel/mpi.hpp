#pragma once

#include <string>

#include "core/team.hpp"

namespace undula::parallel {

/// All the processes that mpirun or srun has started with this one. Without them it loads nothing, and gives
/// a team of one. Call it once. Throws InputError if they cannot be joined.
Team join_ranks();

/// Of the library that ranks would use. Throws Error if there is none.
std::string mpi_version();

}  // namespace undula::parallel
