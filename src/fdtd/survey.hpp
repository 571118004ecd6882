#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/portable.hpp"

namespace undula::fdtd {

/// Sums over a field, which is shown to it in pieces. They are exact, so they depend neither on how it is cut
/// nor on who sums what.
class Survey {
public:
    void add(Index first, std::span<const double> values, int threads);
    Survey& operator+=(const Survey& other);

    double sum_squares() const;
    /// Infinite if any value is not finite.
    double max_abs() const { return max_abs_; }
    /// The sum of a hash of each point's index and bits, as an f64 in which zero has no sign.
    std::uint64_t checksum() const { return checksum_; }

private:
    __extension__ using Wide = unsigned __int128;

    void add_piece(Index first, std::span<const double> values);

    std::array<Wide, 2048> squares_{};  ///< For each exponent, the sum of their significands.
    double max_abs_ = 0;
    std::uint64_t checksum_ = 0;
};

}  // namespace undula::fdtd
