#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "undula/error.hpp"
#include "undula/export.hpp"

namespace undula::fft {

/// Which transform is divided by the number of points N. `ortho` divides both by sqrt(N), as in NumPy,
/// and `none` neither, as in FFTW and cuFFT.
enum class Norm : std::uint8_t { backward, ortho, forward, none };

struct PlanOptions {
    std::vector<std::int64_t> shape;  ///< Of the samples. The last index runs fastest.
    std::vector<int> axes;  ///< Those to transform, or none for all; -1 is the last. The rest are a batch.
    bool real = false;      ///< If so, the spectrum has n/2 + 1 values along the last of `axes`.
    Norm norm = Norm::backward;
    /// Whether the first call of each kind takes time to find faster code. Not for host arrays on a GPU.
    bool tune = true;
    /// Or "gpu", "gpu:N", or "auto" for a GPU where it pays with arrays on the host. That is not the default,
    /// because the device decides where the arrays may lie.
    std::string device = "cpu";
    int threads = 0;         ///< 0 takes every core that the process may use.
    void* stream = nullptr;  ///< The `cudaStream_t` to work on, if not the default one.
};

/// Fourier transforms of arrays of one shape, with NumPy's conventions. Use it from one thread at a time.
///
/// `in` is never altered, unless `out` begins at the same address. For a real transform that needs the last
/// axis to be the halved one, and each row of n real values padded to 2 (n/2 + 1).
///
/// A plan for a GPU takes both arrays in that GPU's memory, and returns once the work is on its stream; or
/// both in the host's, and returns when it is done. The host's may be a batch larger than the GPU's memory.
/// Each call makes that GPU the thread's current one. Arrays of the wrong type or size throw InputError.
///
/// On the CPU, the first call of each kind uses FFTW's planner, so no other code may plan with FFTW
/// meanwhile.
template <std::floating_point Real>
class UNDULA_API Plan {
public:
    using Complex = std::complex<Real>;

    explicit Plan(const PlanOptions& options);
    Plan(Plan&&) noexcept;
    Plan& operator=(Plan&&) noexcept;
    ~Plan();

    /// If not, the plan takes only arrays on the host, and does not check that.
    bool on_gpu() const;
    std::vector<std::int64_t> spectrum_shape() const;
    /// The number of complex values in the spectrum.
    std::size_t spectrum_size() const;

    /// X_k = sum of x_n exp(-2 pi i k n/N).
    void forward(std::span<const Complex> in, std::span<Complex> out);
    void forward(std::span<const Real> in, std::span<Complex> out);
    void inverse(std::span<const Complex> in, std::span<Complex> out);
    void inverse(std::span<const Complex> in, std::span<Real> out);

private:
    class State;
    std::unique_ptr<State> state_;
};

extern template class Plan<float>;
extern template class Plan<double>;

}  // namespace undula::fft
