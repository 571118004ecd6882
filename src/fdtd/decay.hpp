#pragma once

#include <string>
#include <vector>

#include "fdtd/sections.hpp"
#include "io/archive.hpp"

namespace undula::fdtd {

/// Tells when the sources are over and a field has fallen to a share of the largest that it was seen to be.
/// The steps at which it looks depend on no schedule.
class Decay {
public:
    /// The sources must outlive it.
    Decay(const Grid& grid, const std::vector<Source>& sources, double ratio, double dt, Index steps);

    /// The usual steps from one look to the next.
    static Index interval(const Grid& grid);

    Index next_look() const { return next_look_; }
    /// Takes the field's largest size at `next_look()`, or at the run's last step.
    bool is_over(Index level, double largest);
    /// A warning for a run that ended first.
    std::string shortfall() const;
    void keep(const io::Archive& archive);

private:
    bool sources_are_over(Index level);

    const std::vector<Source>* sources_;
    double ratio_;
    double dt_;
    Index steps_;
    Index interval_;
    Index next_look_ = 0;
    int quiet_looks_ = 0;
    double peak_ = 0;
    double last_ = 0;
    bool is_static_ = false;  ///< Whether the last two looks found the same.
    Index scanned_ = 0;       ///< The signals are known up to this step,
    Index sent_ = -1;         ///< and this is the last at which one was loud.
    std::vector<double> signal_peaks_;
};

}  // namespace undula::fdtd
