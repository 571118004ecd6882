#include "quadrature/effort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace undula::quadrature {

Halt saw_only_zeros() {
    return {Outcome::undefined,
            "the integrand was 0 at every node, but may not be between them; draw the limits closer"};
}

double Effort::goal(double value) const {
    return std::max(options_->atol, options_->rtol * std::abs(value));
}

void Effort::report() const {
    const Progress progress{
        .done = spent_, .total = budget_, .seconds = stopwatch_.seconds(), .unit = "evaluation"};
    if (options_->on_progress && !options_->on_progress(progress) && spent_ < budget_)
        throw Halt(Outcome::stopped, "it was stopped");
}

std::string Effort::shortfall(const Integral& integral) const {
    if (!integral.error || !std::isfinite(*integral.error)) return "there is no estimate of the error yet";
    if (*integral.error <= goal(integral.value)) return "the estimate has not been confirmed";
    return fmt::format("the error is about {:.2g}, where {:.2g} was asked for", *integral.error,
                       goal(integral.value));
}

Halt Effort::out_of_budget(const Integral& integral) const {
    return {
        Outcome::missed,
        fmt::format("it did not converge within {} evaluations: {}; allow more evaluations or a larger error",
                    budget_, shortfall(integral))};
}

Halt Effort::lost_in_rounding(const Integral& integral) const {
    return {Outcome::missed,
            fmt::format("rounding keeps it from converging: {}; raise atol", shortfall(integral))};
}

}  // namespace undula::quadrature
