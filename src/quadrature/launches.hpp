// What the kernels that hold a user's formula are given.
#pragma once

#include "quadrature/comb.hpp"

namespace undula::quadrature {

inline constexpr int threads_per_block = 256;

/// A thread to each strand, from `first` on, and one result from each block.
struct StrandLaunch {
    Lattice lattice;
    Index first;
    Sums* sums;
};

/// A byte for each axis names a point's place among a region's coordinates.
using Code = unsigned long long;

UNDULA_HD int place_on(int axis, Code code) {
    return static_cast<int>(code >> 8 * axis & 255);
}

/// The integrand at every point of some regions.
struct PointLaunch {
    const double* coordinates;  ///< By region, axis and place.
    const Code* codes;          ///< One for each point of a region.
    double* values;             ///< By region and point.
    int places;
    int points;
    int regions;
};

}  // namespace undula::quadrature
