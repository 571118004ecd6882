#include "quadrature/effort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace undula::quadrature {

double Effort::goal(double value) const {
    return std::max(options_->atol, options_->rtol * std::abs(value));
}

void Effort::report() const {
    const Progress progress{
        .done = spent_, .total = budget_, .seconds = stopwatch_.seconds(), .unit = "evaluation"};
    if (options_->on_progress && !options_->on_progress(progress) && spent_ < budget_)
        throw Halt{.reason = "it was stopped", .voids_value = false};
}

std::string Effort::shortfall(const Integral& integral) const {
    if (!integral.error || !std::isfinite(*integral.error)) return "there is no estimate of the error yet";
    if (*integral.error <= goal(integral.value)) return "the estimate has not been confirmed";
    return fmt::format("the error is about {:.2g}, where {:.2g} was asked for", *integral.error,
                       goal(integral.value));
}

std::string Effort::out_of_budget(const Integral& integral) const {
    return fmt::format(
        "it did not converge within {} evaluations: {}; allow more evaluations or a larger error", budget_,
        shortfall(integral));
}

std::string Effort::lost_in_rounding(const Integral& integral) const {
    return fmt::format("rounding keeps it from converging: {}; allow a larger absolute error",
                       shortfall(integral));
}

}  // namespace undula::quadrature
