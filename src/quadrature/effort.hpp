// The account of an integral's evaluations, and the ways in which it can end early.
#pragma once

#include <string>

#include "core/host.hpp"
#include "undula/integrate.hpp"

namespace undula::quadrature {

using Rule = IntegrateOptions::Rule;

/// Thrown where the work cannot go on; it becomes the integral's `failure`.
struct Halt {
    std::string reason;
    bool voids_value = true;  ///< Whether the estimate so far means nothing.
};

inline constexpr const char* all_zero =
    "the integrand was 0 at every node, but may not be between them; draw the limits closer";

class Effort {
public:
    explicit Effort(const IntegrateOptions& options, Index budget) : options_(&options), budget_(budget) {}

    Index spent() const { return spent_; }
    Index budget() const { return budget_; }
    Index left() const { return budget_ - spent_; }
    double goal(double value) const;

    void spend(Index evaluations) { spent_ += evaluations; }
    /// Throws Halt if the caller wants no more.
    void report() const;

    /// The failures of an integral with this estimate.
    std::string out_of_budget(const Integral& integral) const;
    std::string lost_in_rounding(const Integral& integral) const;
    std::string shortfall(const Integral& integral) const;

private:
    const IntegrateOptions* options_;
    Index budget_;
    Index spent_ = 0;
    Stopwatch stopwatch_;
};

}  // namespace undula::quadrature
