#include "device/trace.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "core/host.hpp"

#if UNDULA_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace undula {
namespace {

/// Each moment counts for the innermost phase alone.
class Account {
public:
    /// Returns the phase that was current. Null is none.
    const char* switch_to(const char* phase) {
        static const bool is_wanted = [] {
            const char* const setting = std::getenv("UNDULA_TRACE");
            return setting && setting == std::string_view("1");
        }();
        if (!is_wanted) return nullptr;
        if (current_) seconds_[current_] += since_switch_.seconds();
        since_switch_ = {};
        if (!phase) print();
        return std::exchange(current_, phase);
    }

private:
    /// The longest first. What the outermost phase has kept for itself is "other".
    void print() {
        std::multimap<double, std::string_view, std::greater<>> longest;
        double total = 0;
        for (const auto& [phase, seconds] : std::exchange(seconds_, {})) {
            longest.emplace(seconds, phase == current_ ? "other" : phase);
            total += seconds;
        }
        std::string line = fmt::format("trace: {} took {:.4f} s", current_, total);
        for (const char* mark = ":"; const auto& [seconds, phase] : longest)
            line += fmt::format("{} {} {:.4f} s", std::exchange(mark, ","), phase, seconds);
        std::fputs((line + "\n").c_str(), stderr);
    }

    const char* current_ = nullptr;
    Stopwatch since_switch_;
    std::map<std::string_view, double> seconds_;
};

Account& account() {
    thread_local Account own;
    return own;
}

}  // namespace

Trace::Trace(const char* name) : outer_(account().switch_to(name)) {
#if UNDULA_WITH_CUDA
    nvtxRangePushA(name);
#endif
}

Trace::~Trace() {
#if UNDULA_WITH_CUDA
    nvtxRangePop();
#endif
    account().switch_to(outer_);
}

}  // namespace undula
