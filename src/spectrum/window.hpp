#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace undula::spectrum {

enum class WindowKind : std::uint8_t { rectangular, hann, hamming, blackman, blackman_harris, flat_top };

/// In the order of `WindowKind`.
std::vector<std::string> window_names();

/// w_n = Σ_j (−1)^j a_j cos(2π j n / L): periodic, as suits a transform of length L.
class Window {
public:
    Window(WindowKind kind, Index length, int threads);

    Index length() const { return std::ssize(values_); }
    const std::vector<double>& values() const { return values_; }
    /// The half-width of its main lobe, in bins.
    Index lobe() const { return std::ssize(terms_); }
    double sum() const { return transform(0, 0).real(); }
    double sum_of_squares() const { return sum_of_squares_; }

    /// W(ν) = Σ_n w_n exp(−2πi ν n / L) at ν = bin + fraction, which stay apart to keep the fraction's
    /// digits.
    std::complex<double> transform(Index bin, double fraction) const;

private:
    std::vector<double> terms_;  ///< (−1)^j a_j
    std::vector<double> values_;
    double sum_of_squares_ = 0;
};

}  // namespace undula::spectrum
