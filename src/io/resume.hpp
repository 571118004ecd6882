// When a run stops short, and how a later one finds where to go on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/host.hpp"
#include "io/checkpoints.hpp"
#include "io/identity.hpp"

namespace undula::io {

/// What an earlier run has left in a folder.
struct Past {
    std::optional<Archive> checkpoint;
    std::optional<Value> summary;  ///< If the run is done, and nothing more is asked of it.
    std::string warning;
};

/// Throws InputError if the folder's run is another, or cannot go on. It changes nothing on disk.
/// A run that `is_in_parts`, as a sweep is, has its progress in other folders.
Past look_back(const std::filesystem::path& folder, Checkpoints& checkpoints, const Identifier& identifier,
               const Team& team, bool is_in_parts);

/// The wall-clock time between checkpoints that a case asks for. Throws InputError.
struct Interval {
    Interval() = default;
    explicit Interval(const Case& description);

    std::optional<double> seconds = 600;  ///< None for "never".
    bool is_given = false;
};

/// Says when to stop, so as to be done by a limit of wall-clock time.
class Deadline {
public:
    /// A `limit` of 0 is none.
    explicit Deadline(double limit) : limit_(limit) {}

    /// Whether it would pass before the next call, and a checkpoint after that.
    bool is_near();
    /// Notes the time of one, which has just ended.
    void expect_checkpoint(double seconds);

private:
    double limit_;
    Stopwatch clock_;
    std::optional<double> last_call_;
    double checkpoint_seconds_ = 0;
};

}  // namespace undula::io
