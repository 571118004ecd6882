#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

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
    /// A natural cubic spline through two or more points at increasing times, and zero outside.
    static Signal measured(std::vector<double> times, std::vector<double> values);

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

/// A case's tables of time and value. Each is read and held once, however many sources send it.
class WaveletFiles {
public:
    /// Throws InputError.
    const Signal& read(const std::filesystem::path& file);

private:
    std::map<std::filesystem::path, Signal> known_;
};

}  // namespace undula::fdtd
