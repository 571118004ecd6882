// How a scheme will run on a device, settled before anything is allocated.
#pragma once

#include <optional>
#include <vector>

#include "device/placement.hpp"
#include "wave/bricks.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

struct Plan : fdtd::Plan {
    Index batch = 1;               ///< The most steps between two looks at the signals and the receivers.
    bool tables_on_device = true;  ///< Under a tight cap, kernels read them from the host.
    Bricks bricks;                 ///< For a GPU's passes of several steps.
    Footprint footprint;

    /// Whole sweeps that take a moment, given the time that some steps took: often enough to report, and too
    /// seldom to drain the queues for long.
    Index burst(Index steps, double seconds) const;
};

/// Throws InputError if the case's cap on memory is too tight.
Plan plan_for(const Scheme& scheme, const Device& device);

/// `output_bytes` is host memory that the caller needs besides.
Demand demand_of(const Scheme& scheme, const Resources& resources, double output_bytes = 0);

}  // namespace undula::wave
