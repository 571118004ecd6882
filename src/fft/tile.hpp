// Transforms on the CPU. A tile is an array of Complex<V> in which each vector lane holds one line, so
// a transform needs no shuffles. With plain numbers for V a tile is one line, and FFTW transforms it.
#pragma once

#include <memory>
#include <vector>

#include "device/simd.hpp"
#include "fft/butterfly.hpp"
#include "fft/library_plan.hpp"

namespace undula::fft {

/// Our forward transform decimates in frequency and the inverse in time, both in place. The modes
/// between them stay in digit-reversed order, which saves sorting them twice.
template <class Real>
struct TilePlan {
    /// A `largest_radix` of 0 plans for FFTW.
    TilePlan(int points, int largest_radix);

    int length;
    Radices radices;
    std::vector<Complex<Real>> twiddles;  ///< Stage by stage, in the order of use.
    std::vector<int> mode_at;             ///< For each position in a tile.
    std::vector<int> position_of;         ///< For each mode.
    std::vector<Real> numbers;            ///< Mode::number by position, padded to whole vectors.
    std::vector<Real> odd_numbers;
    std::unique_ptr<LibraryPlan<Real>> fftw;  ///< Null where our own stages do the work.
};

/// A filter's factors, by position in a tile.
template <class Real>
struct Factors {
    Real* re;
    Real* im;
};

template <class V>
struct Tile {
    using Real = RealOf<V>;
    /// A butterfly just fills the registers: 32 with AVX-512, and otherwise 16.
    static constexpr int largest_radix = sizeof(V) == 64 ? 16 : 8;

    static void forward(const TilePlan<Real>& plan, Complex<V>* tile);
    static void inverse(const TilePlan<Real>& plan, Complex<V>* tile);
    /// Forward, times the factors, inverse. The innermost stages of the two meet in registers.
    static void filter(const TilePlan<Real>& plan, Complex<V>* tile, Factors<Real> factors);
};

}  // namespace undula::fft
