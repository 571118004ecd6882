// An atom's density as the kernels read it, on host and device.
#pragma once

#include "core/complex.hpp"
#include "core/portable.hpp"

namespace undula::pair {

/// log rho as polynomials on 32 cells to each octave of r, so that the bits of r are the index.
struct Profile {
    static constexpr int terms = 8;
    static constexpr int lowest_octave = -36;
    static constexpr int cell_count = 45 * 32;
    static constexpr double least = 0x1p-36;
    static constexpr double most = 511.99;

    const double* cells = nullptr;
    const float* roughness = nullptr;  ///< Of each cell: the relative error of a density from a table.
    double z = 0;
    double electrons = 0;
    double reach = 0;      ///< Beyond it, the density is too thin to matter.
    double seams[2] = {};  ///< Where it falls through the two seams of Gordon and Kim's correlation.

    /// A radius outside the cells counts as their nearer end, and one that is not a number as the inner.
    UNDULA_HD static long long bits_of(double r) {
        return __builtin_bit_cast(long long, r > least ? (r > most ? most : r) : least) -
               ((1023LL + lowest_octave) << 52);
    }
    UNDULA_HD static int cell_of(double r) { return static_cast<int>(bits_of(r) >> 47); }

    UNDULA_HD double log_density(double r) const {
        const double* const c = cells + terms * cell_of(r);
        const double t = static_cast<double>(bits_of(r) & ((1LL << 47) - 1)) * 0x1p-46 - 1;
        return polynomial(t, c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]);
    }

    /// The same for each lane.
    template <class V>
    UNDULA_HD V log_densities(const V& r) const {
        double values[Lanes<V>::count];
        __builtin_memcpy(values, &r, sizeof r);
        for (double& value : values) value = log_density(value);
        return load_lanes<V>(values);
    }
};

}  // namespace undula::pair
