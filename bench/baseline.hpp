// The steps that a careful user would build from a library FFT. They share no transform with Undula.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "core/complex.hpp"

namespace undula::bench {

/// A cloud in a round trap of frequency 1, on a square or cubic grid.
struct Workload {
    static constexpr double half_length = 8;
    static constexpr double contact = 20;
    static constexpr double dt = 1e-4;

    int rank = 3;
    int points = 256;
    double rotation = 0;
    double dipolar = 0;  ///< Along z, in free space.

    UNDULA_HD Index size() const { return Index{points} * points * (rank == 3 ? points : 1); }
    UNDULA_HD double coordinate(int j) const { return half_length * (2.0 * j / points - 1); }
    /// On a grid that is `padding` times as long.
    UNDULA_HD double wave_number(int j, int padding = 1) const {
        return pi / (padding * half_length) * (2 * j < padding * points ? j : j - padding * points);
    }

    /// One axis's factor of the kinetic propagator, with its share of the normalisation.
    std::vector<Complex<double>> kinetic_factors(double duration) const {
        std::vector<Complex<double>> factors(points);
        for (int j = 0; j < points; ++j) {
            factors[j] = scaled(cis_pi(-duration * wave_number(j) * wave_number(j) / (2 * pi)), 1.0 / points);
        }
        return factors;
    }

    /// The half spectrum of the dipolar kernel on the doubled grid, cut off at the length of the box.
    std::vector<double> dipolar_kernel() const {
        std::vector<double> kernel;
        kernel.reserve(Index{4} * points * points * (points + 1));
        for (int row = 0; row < 4 * points * points; ++row) {
            const double across =
                std::hypot(wave_number(row / (2 * points), 2), wave_number(row % (2 * points), 2));
            for (int j = 0; j <= points; ++j) {
                const double kz = wave_number(j, 2);
                const double k2 = across * across + kz * kz;
                const double x = 2 * half_length * std::sqrt(k2);
                const Complex<double> turn = cis_pi(x / pi);
                const double cut = 1 - 3 * (turn.im - x * turn.re) / (x * x * x);
                kernel.push_back(k2 == 0 ? 0
                                         : dipolar * (3 * kz * kz / k2 - 1) * cut /
                                               (8.0 * static_cast<double>(size())));
            }
        }
        return kernel;
    }
};

using State = std::vector<std::complex<double>>;

class Baseline {
public:
    virtual ~Baseline() = default;

    /// The kinetic flow over dt, or over half of it at the two ends of a run.
    virtual void drift(bool half) = 0;
    /// The rest of a step.
    virtual void kick() = 0;
    virtual void wait() = 0;
    virtual State psi() = 0;
};

/// With measured plans. It has no rotation.
std::unique_ptr<Baseline> fftw_baseline(const Workload& workload, const State& psi, int threads);
/// With rotation, the kick is Li's predictor-corrector.
std::unique_ptr<Baseline> cufft_baseline(const Workload& workload, const State& psi);

}  // namespace undula::bench
