#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "undula/export.hpp"
#include "undula/run.hpp"

namespace undula {

/// Either may be infinite under the adaptive rule. Reversed limits change the sign.
struct Limits {
    double lower = 0;
    double upper = 1;
};

struct IntegrateOptions {
    enum class Rule : std::uint8_t { adaptive, midpoint, trapezoid, simpson, boole, gauss };

    Rule rule = Rule::adaptive;
    /// On each axis (for `gauss`, points). With 0, the grid is doubled until the tolerance is met.
    std::int64_t intervals = 0;
    double atol = 1e-10;  ///< The goal is error <= max(atol, rtol |value|).
    double rtol = 1e-10;
    std::int64_t max_evaluations = 200'000'000;
    /// Returning false stops the work.
    std::function<bool(const Progress&)> on_progress;
};

struct [[nodiscard]] Integral {
    double value = 0;
    std::optional<double> error;  ///< A fixed grid has no estimate.
    std::int64_t evaluations = 0;
    /// Why the value must not be trusted. It is empty if the goal was met, or a fixed grid had a finite sum.
    std::string failure;

    bool converged() const { return error && failure.empty(); }
};

/// Integrates over a box of 1 to 6 dimensions, on the CPU. Throws InputError, and whatever `function` throws.
/// With other than one thread (0 is all cores), `function` is called from several at once.
UNDULA_API Integral integrate(const std::function<double(std::span<const double>)>& function,
                              const std::vector<Limits>& limits, const IntegrateOptions& options = {},
                              int threads = 1);

}  // namespace undula
