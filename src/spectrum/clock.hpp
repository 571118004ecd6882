// What a column of time stamps says of the sampling.
#pragma once

#include <cmath>
#include <string_view>

#include "spectrum/spool.hpp"

namespace undula::spectrum {

/// How finely numbers were printed. A writer keeps either the decimals or the significant digits fixed, and
/// may drop trailing zeros, so only the longest numbers tell.
class PrintedDigits {
public:
    void observe(std::string_view number);
    /// For stamps, whose last digit has this value whatever their size.
    void observe_resolution(double resolution);
    /// The value of the last digit, in a number of this size.
    double quantum(double size) const;

private:
    int decimals_ = -400;
    double resolution_ = HUGE_VAL;
    int significant_ = 1;
};

struct Steps {
    double longest = 0;
    std::size_t line_after_longest = 0;
    Index repeats = 0;  ///< Those of no length.

    void add(double step, std::size_t line) {
        repeats += step == 0;
        if (step > longest) *this = {step, line, repeats};
    }
};

/// Stamps that never fall, in seconds.
struct Stamps {
    const Spool* spool;
    Index first;
    Index count;
    double quantum;  ///< Of their rounding.
    Steps steps;
};

struct Clock {
    double start = 0;
    double span = 0;
    double rate = 0;  ///< The fewest digits that fit, if the stamps are even; otherwise one to resample at.
    bool is_even = true;
    bool is_in_bursts = false;  ///< Many rows share a stamp, so they count as even however those are spaced.
};

/// Stamps are even if they keep to a straight line within 1 % of a step, or within their rounding.
/// They must span some time.
Clock fit_clock(const Stamps& stamps, int threads);

}  // namespace undula::spectrum
