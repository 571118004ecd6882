// Moves lines between a field and the tiles in a CPU's cache.
#pragma once

#include "device/simd.hpp"
#include "fft/lines.hpp"

namespace undula::fft {

/// Neighbouring lines of a field, and how they lie in tiles.
struct Block {
    int length = 0;
    int major = 0;
    int first_minor = 0;
    int lines = 0;
    Index pitch = 0;             ///< Between tiles, in elements.
    const int* order = nullptr;  ///< The position in a tile of each index along the line; null for the same.
};

/// Lanes past the last line are filled with finite values, and are not stored.
template <class V>
struct Transfer {
    using Real = RealOf<V>;

    static void load(Complex<V>* tiles, const LineView<const Complex<Real>>& from, const Block& block);
    static void store(const LineView<Complex<Real>>& to, const Complex<V>* tiles, const Block& block);
    /// These two touch only the real parts.
    static void load(Complex<V>* tiles, const LineView<const Real>& from, const Block& block);
    static void store(const LineView<Real>& to, const Complex<V>* tiles, const Block& block);
};

}  // namespace undula::fft
