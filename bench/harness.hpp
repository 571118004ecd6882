// What the benchmarks share: their command line, and their way of timing.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace undula::bench {

struct Options {
    Device device;
    bool alone = false;  ///< Whether to leave out the baseline.
    std::vector<std::string> cases;

    bool wants(const char* name) const { return cases.empty() || std::ranges::count(cases, name) > 0; }
};

/// Reads `cpu|gpu [--threads N] [--alone] [CASE]...`, calls `run`, and returns the exit status.
int run_program(const std::vector<std::string>& arguments, void (*run)(const Options&));

/// The median time of a step for each contender, in ms. They take turns, so a busy machine slows all alike.
/// Each is given a multiple of `unit` steps, and returns when they are done.
std::vector<double> race(const std::vector<std::function<void(int)>>& contenders, int unit = 2);

/// A contender whose every step is one call.
inline std::function<void(int)> repeated(const std::function<void()>& step) {
    return [step](int steps) {
        for (int n = 0; n < steps; ++n) step();
    };
}

}  // namespace undula::bench
