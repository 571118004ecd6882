// The solvers that a case can name. A new one adds a line to the list in solvers.cpp.
#pragma once

#include <span>

#include "io/job.hpp"
#include "io/keys.hpp"

namespace undula {

struct Solver {
    const char* name;
    std::span<const io::Key> (*keys)();
    void (*run)(const Case& description, io::Job& job);
    bool is_shared = false;  ///< Whether it runs on all ranks, or leaves out some itself.
};

std::span<const Solver> solvers();

}  // namespace undula
