// What long work outside a whole run tells its caller.
#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "core/portable.hpp"
#include "undula/run.hpp"

namespace undula {

struct Listener {
    /// Called a few times a second. Returning false stops the work, at a place from which it can go on.
    std::function<bool(const Progress&)> on_progress = [](const Progress&) { return true; };
    std::function<void(const std::string&)> on_warning = [](const std::string&) {};
};

/// Learns how many steps take a moment: often enough to report, and too seldom to stall a GPU.
class Pace {
public:
    Index burst() const { return burst_; }

    void record(Index steps, double seconds) {
        constexpr double moment = 0.2;
        const auto taken = static_cast<double>(steps);
        burst_ = static_cast<Index>(std::clamp(moment * taken / std::max(seconds, 1e-9), 1.0, 4 * taken));
    }

private:
    Index burst_ = 1;
};

}  // namespace undula
