#include "harness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "core/host.hpp"
#include "device/placement.hpp"
#include "undula/error.hpp"

namespace undula::bench {

std::vector<double> race(const std::vector<std::function<void(int)>>& contenders, int unit) {
    constexpr int rounds = 7;
    constexpr double seconds_per_round = 0.06;
    const auto time = [](const auto& contender, int steps) {
        const Stopwatch stopwatch;
        contender(steps);
        return stopwatch.seconds() / steps;
    };
    std::vector<int> steps(contenders.size());
    std::ranges::transform(contenders, steps.begin(), [&](const auto& contender) {
        return unit * std::max(static_cast<int>(seconds_per_round / unit / time(contender, unit)), 1);
    });
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t n = 0; n < contenders.size(); ++n)
            times[n].push_back(1e3 * time(contenders[n], steps[n]));
    }
    std::vector<double> medians;
    for (std::vector<double>& series : times) {
        std::ranges::sort(series);
        medians.push_back(series[rounds / 2]);
    }
    return medians;
}

int run_program(const std::vector<std::string>& arguments, void (*run)(const Options&)) {
    try {
        if (arguments.size() < 2 || arguments[1].starts_with('-'))
            throw InputError(fmt::format(
                "usage: {} cpu|gpu [--threads N] [--alone] [CASE]...\nIts source file begins with the cases.",
                arguments[0]));
        Resources resources{.device = arguments[1]};
        bool alone = false;
        std::vector<std::string> cases;
        for (std::size_t n = 2; n < arguments.size(); ++n) {
            if (arguments[n] == "--threads") {
                resources.threads = std::stoi(arguments.at(++n));
            } else if (arguments[n] == "--alone") {
                alone = true;
            } else {
                cases.push_back(arguments[n]);
            }
        }
        run({.device = place(resources, {}).device, .alone = alone, .cases = cases});
        return 0;
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        std::fputc('\n', stderr);
        return 1;
    }
}

}  // namespace undula::bench
