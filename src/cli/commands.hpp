// The program's commands. Each returns its exit status, or throws InputError.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "undula/run.hpp"

namespace undula::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_stopped = 3;

struct Style {
    bool json = false;
    bool quiet = false;
};

struct RunArguments {
    std::vector<std::string> assignments;
    RunOptions options;
    /// A table of which some rows are printed if no files are written, and a line to follow them.
    std::string preview;
    std::string hint;
};

/// Under mpirun or srun, all ranks share the run, and the first one prints.
int run_command(const std::function<Case()>& describe, const RunArguments& arguments, const Style& style);
/// An empty `name` lists the examples.
int example_command(const std::string& name);
/// A `solver` gives that solver's keys instead.
int info_command(const std::string& solver, const Style& style);

/// One line on standard error.
void complain(const char* kind, const std::string& message);

}  // namespace undula::cli
