#pragma once

#include <cstdint>
#include <span>

#include "core/portable.hpp"

namespace undula::fdtd {

/// Sums over a field, which is shown to it in pieces. They do not depend on the number of threads.
struct Survey {
    double sum_squares = 0;
    double max_abs = 0;  ///< Infinite if any value is not finite.
    /// The sum of a hash of each point's index and bits, as an f64 in which zero has no sign.
    std::uint64_t checksum = 0;

    void add(Index first, std::span<const double> values, int threads);
};

}  // namespace undula::fdtd
