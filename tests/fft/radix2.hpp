#pragma once

#include <bit>

#include "core/portable.hpp"
#include "support.hpp"

namespace undula::test {

/// The textbook FFT for a power of two: decimation in frequency, and then the bits of each index reversed.
inline Values radix2(Values x) {
    const std::size_t size = x.size();
    for (std::size_t half = size / 2; half > 0; half /= 2) {
        for (std::size_t j = 0; j < half; ++j) {
            const auto twiddle = std::polar(1.0, -pi * static_cast<double>(j) / static_cast<double>(half));
            for (std::size_t n = j; n < size; n += 2 * half) {
                const std::complex<double> difference = x[n] - x[n + half];
                x[n] += x[n + half];
                x[n + half] = difference * twiddle;
            }
        }
    }
    Values sorted(size);
    for (std::size_t n = 0; n < size; ++n) {
        std::size_t reversed = 0;
        for (int bit = 0; bit < std::countr_zero(size); ++bit) reversed = 2 * reversed + (n >> bit & 1U);
        sorted[reversed] = x[n];
    }
    return sorted;
}

}  // namespace undula::test
