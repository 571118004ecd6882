#include "spectrum/window.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/host.hpp"

namespace undula::spectrum {
namespace {

using std::numbers::pi;

std::vector<double> terms_of(WindowKind kind) {
    switch (kind) {
    case WindowKind::rectangular: return {1};
    case WindowKind::hann: return {0.5, -0.5};
    case WindowKind::hamming: return {0.54, -0.46};
    case WindowKind::blackman: return {0.42, -0.5, 0.08};
    case WindowKind::blackman_harris: return {0.35875, -0.48829, 0.14128, -0.01168};
    case WindowKind::flat_top: break;
    }
    return {0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368};  // D'Antona and Ferrero
}

/// The same bin, from −L/2 up.
Index centred(Index bin, Index length) {
    return ((bin + length / 2) % length + length) % length - length / 2;
}

}  // namespace

std::vector<std::string> window_names() {
    return {"rectangular", "hann", "hamming", "blackman", "blackman-harris", "flat-top"};
}

Window::Window(WindowKind kind, Index length, int threads)
    : terms_(terms_of(kind)), values_(zeros(length, threads)) {
    constexpr Index block = 1 << 14;
    const Index half = length / 2 + 1;
    parallel_for(threads, ceil_div(half, block), [&](Index number, int) {
        for (Index n = number * block; n < std::min((number + 1) * block, half); ++n) {
            // Clenshaw's sum, since cos(jθ) is Chebyshev's T_j(cos θ).
            const double cosine = std::cos(2 * pi * static_cast<double>(n) / static_cast<double>(length));
            double sum = 0;
            double later = 0;
            for (Index j = lobe() - 1; j > 0; --j)
                later = std::exchange(sum, terms_[j] + 2 * cosine * sum - later);
            values_[n] = values_[(length - n) % length] = terms_[0] + cosine * sum - later;
        }
    });
    for (Index j = 0; j < lobe(); ++j) sum_of_squares_ += terms_[j] * transform(j, 0).real();
}

/// A sum of Dirichlet kernels, exp(−iπν (L − 1) / L) sin(πν) / sin(πν / L).
std::complex<double> Window::transform(Index bin, double fraction) const {
    const auto size = static_cast<double>(length());
    bin += std::llround(fraction);
    fraction -= std::round(fraction);
    const std::complex<double> common = std::sin(pi * fraction) * std::polar(1.0, -pi * fraction);
    std::complex<double> sum = 0;
    for (Index j = 1 - lobe(); j < lobe(); ++j) {
        const double angle = pi * (static_cast<double>(centred(bin + j, length())) + fraction) / size;
        const std::complex<double> kernel =
            angle == 0 ? size : common * std::complex(1 / std::tan(angle), 1.0);
        sum += (j == 0 ? 1 : 0.5) * terms_[std::abs(j)] * kernel;
    }
    return sum;
}

}  // namespace undula::spectrum
