// The mean power in each bin, and the peaks.
#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "device/placement.hpp"
#include "spectrum/moments.hpp"
#include "spectrum/problem.hpp"

namespace undula::spectrum {

struct Peak {
    double frequency = 0;
    double amplitude = 0;
    double phase = 0;
    double density = 0;
};

/// Its arrays go by channel, and then by place in the transform.
struct Estimate {
    Index segments = 0;
    std::vector<double> power;                ///< The mean of |X|² over the segments.
    std::vector<std::complex<double>> first;  ///< X of the first segment.
    std::vector<std::vector<Peak>> peaks;     ///< Largest first.
};

struct Observer {
    /// If it is set, it gets |X|² of every segment, some at a time and in order.
    std::function<void(Index first_segment, std::span<const double> powers)> on_powers;
    /// Returning false leaves out the segments that follow.
    std::function<bool(Index segments_done)> on_progress;
};

/// What turns |X|² of a bin into a density.
double density_factor(const Problem& problem, const Window& window, Index bin);

Footprint estimate_footprint(const Problem& problem, const Device& device, Index number_bytes);

/// Throws RunError if the transform overflows.
template <class Real>
Estimate estimate(const Problem& problem, const Window& window, std::span<const Moments> moments,
                  const Device& device, const Observer& observer);

}  // namespace undula::spectrum
