#pragma once

#include <array>
#include <complex>
#include <numeric>
#include <vector>

#include "spectrum/recording.hpp"

namespace undula::spectrum {

struct Moments {
    std::complex<double> mean;
    double rms = 0;
};

/// Of each channel. Throws InputError, without naming the file, at the first sample that is not finite or is
/// too large to square.
std::vector<Moments> measure(const Recording& recording, int threads);

/// Σ term(x[n · stride]), in several sums at once so that no addition waits for another.
template <class Stride, class Term>
double sum_over(const double* x, Index count, Stride stride, const Term& term) {
    constexpr Index ways = 8;
    std::array<double, ways> sums{};
    Index n = 0;
    for (; n + ways <= count; n += ways) {
        for (Index way = 0; way < ways; ++way) sums[way] += term(x[(n + way) * stride]);
    }
    for (; n < count; ++n) sums[0] += term(x[n * stride]);
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// Calls `use(stride)`, with a stride of 1 known to the compiler.
template <class Use>
void with_stride(Index stride, const Use& use) {
    if (stride == 1) return use(std::integral_constant<Index, 1>());
    use(stride);
}

}  // namespace undula::spectrum
