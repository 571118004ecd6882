// The account of an integral's evaluations, and the ways in which it can end early.
#pragma once

#include <string>

#include "core/host.hpp"
#include "undula/error.hpp"
#include "undula/integrate.hpp"

namespace undula::quadrature {

using Rule = IntegrateOptions::Rule;
using Outcome = Integral::Outcome;

/// The most that may be asked for.
inline constexpr Index evaluation_limit = 100'000'000'000'000;

/// Thrown where the work cannot go on; it becomes the integral's `outcome` and `failure`.
class Halt : public RunError {
public:
    Halt(Outcome outcome, const std::string& reason) : RunError(reason), outcome_(outcome) {}

    Outcome outcome() const { return outcome_; }

private:
    Outcome outcome_;
};

Halt saw_only_zeros();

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
    Halt out_of_budget(const Integral& integral) const;
    Halt lost_in_rounding(const Integral& integral) const;
    std::string shortfall(const Integral& integral) const;

private:
    const IntegrateOptions* options_;
    Index budget_;
    Index spent_ = 0;
    Stopwatch stopwatch_;
};

}  // namespace undula::quadrature
