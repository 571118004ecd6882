#pragma once

#include <cmath>
#include <numbers>

#include "core/complex.hpp"

namespace undula::fft {

/// exp(-2 pi i k/n), worked out in extended precision and rounded once.
template <class Real>
Complex<Real> root_of_unity(Index k, Index n) {
    const long double angle = -2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) / n;
    return {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
}

}  // namespace undula::fft
