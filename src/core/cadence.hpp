// Simulated time, counted in steps.
#pragma once

#include "core/portable.hpp"

namespace undula {

inline constexpr double max_steps = 1e12;

/// The steps of `dt` that cover `duration`, and whether they do so exactly. A sliver left by rounding
/// does not count.
Index steps_to_cover(double duration, double dt);
bool is_whole_steps(double duration, double dt);

/// The steps after which something is written: the first at or past each multiple of a time, and the last.
class Cadence {
public:
    /// The steps count from the time `start`.
    Cadence(double dt, Index last, double every, double start = 0)
        : dt_(dt), every_(every), start_(start), last_(last) {}

    Index next_after(Index step) const;
    /// With one at the start.
    double count() const;

private:
    double dt_;
    double every_;
    double start_;
    Index last_;
};

}  // namespace undula
