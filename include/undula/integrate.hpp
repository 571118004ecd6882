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
    /// With other than one (0 is all cores), the function is called from several at once.
    int threads = 1;
    /// Returning false stops the work.
    std::function<bool(const Progress&)> on_progress;
};

struct [[nodiscard]] Integral {
    enum class Outcome : std::uint8_t {
        converged,  ///< The goal was met.
        summed,     ///< A fixed grid had a finite sum, whose error is not known.
        missed,     ///< The value is the best that the budget and rounding allowed.
        stopped,    ///< By `on_progress`.
        undefined,  ///< It diverges, the function was not finite, or only zeros were seen.
    };

    Outcome outcome = Outcome::converged;
    double value = 0;  ///< NaN if there is none.
    std::optional<double> error;
    std::int64_t evaluations = 0;
    std::string failure;  ///< Why the value must not be trusted; empty for the first two outcomes.

    bool is_good() const { return outcome == Outcome::converged || outcome == Outcome::summed; }
};

/// Integrates over a box of 1 to 6 dimensions, on the CPU. Throws InputError, and whatever `function` throws.
UNDULA_API Integral integrate(const std::function<double(std::span<const double>)>& function,
                              const std::vector<Limits>& limits, const IntegrateOptions& options = {});

}  // namespace undula
