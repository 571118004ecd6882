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
        double loud_from = 0;             ///< The time by which it has had half its largest size.
    };

    /// What is known of a wavelet without sampling it.
    struct Pulse {
        double peak_time = 0;
        double end = 0;             ///< After it, the signal is as good as zero.
        bool starts_early = false;  ///< Whether some of it lies before t = 0.
    };

    explicit Signal(const Parameter& formula);
    /// (1 - 2a) exp(-a), with a = pi^2 (frequency t - 1.5)^2.
    static Signal ricker(double frequency);
    /// A natural cubic spline through a table of time and value, and zero outside. Throws InputError.
    static Signal measured(const std::filesystem::path& file);

    /// Throws RunError if a formula is not finite.
    double operator()(double t) const { return value_(t); }
    /// Nothing for a formula.
    const std::optional<Pulse>& pulse() const { return pulse_; }
    /// Judged from at most `samples` of a run's steps.
    Character character(double dt, Index steps, Index samples) const;

private:
    Signal() = default;

    std::function<double(double)> value_;
    std::optional<double> frequency_;
    std::optional<Pulse> pulse_;
};

}  // namespace undula::fdtd
