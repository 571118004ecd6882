#pragma once

#include <cstdint>

#include "core/complex.hpp"

namespace undula {

/// SplitMix64 (Steele, Lea and Flood, 2014), started from a hash of a seed and a place. So a number depends
/// on what it is for, and not on the thread, the batch or the device that draws it.
class Random {
public:
    UNDULA_HD Random(std::uint64_t seed, Index place)
        : state_(mixed(mixed(seed + golden) + place * golden)) {}
    UNDULA_HD Random(std::uint64_t seed, Index place, Index time)
        : Random(Random(seed, place).state_, time) {}

    /// Between 0 and 1, and neither.
    UNDULA_HD double uniform() {
        state_ += golden;
        return (static_cast<double>(static_cast<Index>(mixed(state_) >> 12)) + 0.5) * 0x1p-52;
    }

    /// Two independent ones, by Box and Muller.
    UNDULA_HD Complex<double> normals() {
        const double radius = square_root(-2 * logarithm(uniform()));
        return scaled(cis_pi(2 * uniform()), radius);
    }

private:
    static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

    UNDULA_HD static std::uint64_t mixed(std::uint64_t x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    std::uint64_t state_;
};

}  // namespace undula
