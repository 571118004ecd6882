// A tone between the bins, from the few bins around its peak.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <span>
#include <vector>

#include "core/dense.hpp"
#include "spectrum/problem.hpp"

namespace undula::spectrum {

/// The bins around a peak, in one segment after another.
class Neighbourhood {
public:
    using Parts = std::array<double, 14>;  ///< The widest window takes seven bins.

    Neighbourhood(const Problem& problem, const Window& window, Index peak);

    Index peak() const { return peak_; }
    const std::vector<Index>& bins() const { return bins_; }
    /// The real and imaginary parts of the bins, in turn, and then zeros.
    template <class Real>
    Parts pick(const std::complex<Real>* spectrum) const {
        Parts x{};
        for (std::size_t n = 0; n < places_.size(); ++n) {
            x[2 * n] = spectrum[places_[n]].real();
            x[2 * n + 1] = spectrum[places_[n]].imag();
        }
        return x;
    }

private:
    Index peak_;
    std::vector<Index> bins_;
    std::vector<Index> places_;
};

/// Adds x xᵀ.
void add_outer_product(Matrix& sum, std::span<const double> x);

struct Tone {
    double bin = 0;  ///< With its fraction.
    double amplitude = 0;
    double phase = 0;
};

/// Least squares for one frequency f in all segments, each with an amplitude a and an offset c of its own:
///     X_k = a W(k − f) + conj(a) W(k + f) + c W(k),
/// where a complex recording lacks the second term. It is exact for a lone tone in any window, also beside 0
/// and the Nyquist frequency. `products` is the mean of x xᵀ over the segments, and `first` is the first x.
/// Nothing if the bins do not look like a tone's.
std::optional<Tone> fit_tone(const Problem& problem, const Window& window, const Neighbourhood& around,
                             const Matrix& products, std::span<const double> first);

}  // namespace undula::spectrum
