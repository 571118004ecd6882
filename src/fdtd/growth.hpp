#pragma once

#include "fdtd/scheme.hpp"
#include "io/archive.hpp"

namespace undula::fdtd {

/// Tells when a field grows as no source could make it. Once the signals have been at their loudest, and have
/// crossed the grid, even a lossless resonance only doubles in twice the time. So it looks at the levels that
/// are powers of two, and holds each against all before.
class Growth {
public:
    explicit Growth(const Scheme& scheme);

    Index next_look() const { return next_look_; }
    /// Takes the field's largest size at `next_look()`, or at the run's last step.
    bool has_grown(Index level, double largest);
    void keep(const io::Archive& archive);

private:
    double settled_ = 0;  ///< The level by which the signals have crossed.
    Index next_look_ = 16;
    double peak_ = 0;
    double earlier_peak_ = 0;  ///< Without the last look.
};

}  // namespace undula::fdtd
