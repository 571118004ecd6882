// Batches of 1D complex transforms by FFTW or cuFFT, in place and not normalised.
#pragma once

#include <memory>
#include <string>

#include "device/gpu.hpp"
#include "fft/staged_line.hpp"

namespace undula::fft {

struct PlanLayout {
    int length = 0;
    int count = 1;
    int stride = 1;    ///< Between the values of one transform.
    int distance = 0;  ///< Between the first values of two.
};

template <class Real>
class LibraryPlan {
public:
    virtual ~LibraryPlan() = default;
    /// On the CPU, several threads may call this at once.
    virtual void run(Complex<Real>* values, Direction direction) const = 0;
};

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_fftw(const PlanLayout& layout);

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_cufft(gpu::Context& context, const PlanLayout& layout);

std::string fftw_library_version();
/// Throws Error if cuFFT cannot be loaded.
std::string cufft_library_version();

}  // namespace undula::fft
