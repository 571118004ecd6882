#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/parameter.hpp"
#include "core/portable.hpp"

namespace undula::fdtd {

/// What a source sends, as a function of time.
class Signal {
public:
    /// What the samples of a run have in them.
    struct Character {
        bool is_silent = false;
        std::optional<double> frequency;  ///< The dominant one; none if the signal is constant.
    };

    explicit Signal(const Parameter& formula);
    /// (1 - 2a) exp(-a), with a = pi^2 (frequency t - 1.5)^2.
    static Signal ricker(double frequency);
    /// A natural cubic spline through a table of time and value, and zero outside. Throws InputError.
    static Signal measured(const std::filesystem::path& file);

    /// Throws RunError if a formula is not finite.
    double operator()(double t) const { return value_(t); }
    /// The time after which it is as good as zero, if that is known without sampling it.
    std::optional<double> end() const { return end_; }
    /// Judged from at most `samples` of a run's steps.
    Character character(double dt, Index steps, Index samples) const;
    /// The first step from which it stays within `ratio` of its peak; one past the run if there is none.
    Index quiet_from(double dt, Index steps, double ratio) const;

private:
    Signal() = default;
    /// As many of `steps` as it takes to reach the end.
    Index active_steps(double dt, Index steps) const;

    std::function<double(double)> value_;
    std::optional<double> frequency_;
    std::optional<double> end_;
};

}  // namespace undula::fdtd
