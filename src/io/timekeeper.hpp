#pragma once

#include <optional>

#include "core/host.hpp"
#include "undula/case.hpp"

namespace undula::io {

/// Says when a checkpoint is due, and when to stop so as to be done within a limit of wall-clock time.
class Timekeeper {
public:
    /// A `limit` of 0 is none.
    explicit Timekeeper(double limit) : limit_(limit) {}

    /// Reads `output.checkpoint_every`, and returns false for "never". Throws InputError.
    bool read_interval(const Case& description);
    /// Whether the case gives that, or there has been a checkpoint.
    bool expects_checkpoints() const { return is_given_ || checkpoint_seconds_ > 0; }

    void begin() { since_checkpoint_ = {}; }
    bool is_due() const { return since_checkpoint_.seconds() >= interval_; }
    /// Notes how long one took, which has just ended.
    void note_checkpoint(double seconds);
    /// Notes the end of a stretch of work. Returns whether there is time for another, and a checkpoint after
    /// it.
    bool end_stretch();

private:
    double limit_;
    double interval_ = 600;
    bool is_given_ = false;
    Stopwatch clock_;
    Stopwatch since_checkpoint_;
    std::optional<double> stretch_began_;
    double checkpoint_seconds_ = 0;
};

}  // namespace undula::io
