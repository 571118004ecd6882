// Chooses a schedule from the memory at hand and a model of its cost.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "device/placement.hpp"
#include "fdtd/schedule.hpp"

namespace undula::fdtd {

/// What a case says of its schedule. The planner fills in the rest.
struct Request {
    std::optional<Kind> kind;
    std::optional<Index> height;
    std::optional<Index> width;
    std::optional<double> memory;
    std::string label = "schedule.memory";  ///< Names `memory` in messages.
};

/// One way in which a rule can run, and roughly what it costs.
struct Gear {
    int depth = 1;
    bool needs_spare = false;
    double plane_seconds = 0;  ///< For one step of one plane.
    double pass_seconds = 0;   ///< For each pass over a tile, however narrow.
    int least_steps = 1;       ///< With fewer on end, it takes none of its passes.
    Index planes_at_once = 1;  ///< That the device works on. Fewer take as long.
};

struct Room {
    double window_bytes = 0;  ///< Free on the device. A request may cap it further.
    double other_bytes = 0;   ///< What the rule keeps there beside the planes.
    double link = 0;          ///< Bytes a second, each way.
    /// The CPU's own room: there a plain schedule's window is the grid itself, and copies overlap nothing.
    bool is_host = false;

    Room() = default;
    Room(const Device& device, const Layout& layout, const Request& request);
};

struct Plan {
    Schedule schedule;
    double window_bytes = 0;       ///< With the room's `other_bytes`.
    Index batch = 1;               ///< The most steps between two looks at the signals and the receivers.
    bool tables_on_device = true;  ///< Under a tight cap, kernels read them from the host.
    Footprint footprint;

    /// Whole sweeps that take a moment, given the time that some steps took: often enough to report, and too
    /// seldom to drain the queues for long.
    Index burst(Index steps, double seconds) const;
};

/// The fastest schedule for a batch of `steps` steps on end. Throws InputError if none keeps to the request's
/// memory. If the machine is what falls short, it returns the smallest.
Plan plan_schedule(const Layout& layout, std::span<const Gear> gears, const Request& request,
                   const Room& room, Index steps);

}  // namespace undula::fdtd
