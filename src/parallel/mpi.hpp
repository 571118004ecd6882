#pragma once

#include <string>

#include "core/team.hpp"

namespace undula::parallel {

/// All the processes that mpirun or srun has started with this one. Without them it loads nothing, and gives
/// a team of one. Call it once. Throws InputError if they cannot be joined.
Team join_ranks();

/// Whether messages may lie on a GPU. The user says so, with UNDULA_MPI=cuda: Open MPI 4 tells how it was
/// built, but not whether that works with the network at hand.
bool messages_reach_cards();

/// Of the library that ranks would use. Throws Error if there is none.
std::string mpi_version();

}  // namespace undula::parallel
