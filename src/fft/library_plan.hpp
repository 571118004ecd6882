// Batches of transforms by FFTW or cuFFT, not normalised.
#pragma once

#include <memory>
#include <string>

#include "core/strided.hpp"
#include "device/device.hpp"
#include "fft/lines.hpp"

namespace undula::fft {

/// The transformed axes of an array of shape (outer, lengths..., inner).
struct PlanLayout {
    Extents lengths;  ///< Up to three, or one if `real`.
    Index outer = 1;
    Index inner = 1;
    bool real = false;  ///< In place, `inner` must then be 1, and real rows as long as complex ones.
    bool tune = false;

    /// The complex values for each outer index.
    Index spectrum_size() const { return (real ? lengths[0] / 2 + 1 : product(lengths)) * inner; }
    /// The numbers, counting a complex value as two, from the samples of one outer index to the next.
    Index sample_pitch(bool in_place) const {
        return real && !in_place ? lengths[0] * inner : 2 * spectrum_size();
    }
};

/// Each kind of call is planned when it is first made.
template <class Real>
class LibraryPlan {
public:
    virtual ~LibraryPlan() = default;
    /// `to` becomes the transform times `scale`. cuFFT's real inverse overwrites `from`, and needs real
    /// values at zero and the Nyquist frequency. Several threads may run one of FFTW's at once.
    virtual void run(const Real* from, Real* to, Direction direction, Real scale) const = 0;

    void run_in_place(Complex<Real>* values, Direction direction) const {
        run(&values->re, &values->re, direction, 1);
    }
};

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_fftw(const Device& device, const PlanLayout& layout);

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_cufft(const Device& device, const PlanLayout& layout);

std::string fftw_library_version();
/// Throws Error if cuFFT cannot be loaded.
std::string cufft_library_version();

}  // namespace undula::fft
