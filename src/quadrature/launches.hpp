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

/// Five bits for each axis name a point's place among a region's nodes.
UNDULA_HD int place_on(int axis, unsigned code) {
    return static_cast<int>(code >> 5 * axis & 31);
}

/// The integrand at every point of some regions.
struct PointLaunch {
    const double* coordinates;  ///< By region, axis and place.
    const unsigned* codes;      ///< One for each point of a region.
    double* values;             ///< By region and point.
    int places;
    int points;
    int regions;
};

}  // namespace undula::quadrature
