#include <fftw3.h>

#include <algorithm>
#include <stdexcept>

#include "baseline.hpp"
#include "core/host.hpp"
#include "device/buffer.hpp"
#include "device/simd.hpp"

namespace undula::bench {
namespace {

using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

Plan own(fftw_plan plan) {
    if (!plan) throw std::runtime_error("FFTW found no plan");
    return {plan, fftw_destroy_plan};
}

/// Its arrays have Undula's huge pages, and its pointwise loops Undula's vector instructions and sine.
class FftwBaseline final : public Baseline {
public:
    FftwBaseline(const Workload& workload, const State& initial, int threads)
        : workload_(workload),
          device_(threads),
          n_(workload.points),
          psi_(device_, workload.size()),
          padded_(device_, workload.dipolar != 0 ? Index{4} * n_ * n_ * (n_ + 1) : 0),
          kinetic_{workload.kinetic_factors(Workload::dt), workload.kinetic_factors(Workload::dt / 2)},
          no_potential_(n_) {
        if (fftw_init_threads() == 0) throw std::runtime_error("FFTW cannot start its threads");
        fftw_plan_with_nthreads(threads);
        auto* const psi = reinterpret_cast<fftw_complex*>(psi_.data());
        const std::array shape{n_, n_, n_};
        forward_ = own(fftw_plan_dft(workload.rank, shape.data(), psi, psi, FFTW_FORWARD, FFTW_MEASURE));
        inverse_ = own(fftw_plan_dft(workload.rank, shape.data(), psi, psi, FFTW_BACKWARD, FFTW_MEASURE));
        if (padded_.data()) {
            auto* const modes = reinterpret_cast<fftw_complex*>(padded_.data());
            to_modes_ = own(fftw_plan_dft_r2c_3d(2 * n_, 2 * n_, 2 * n_, padded_row(0), modes, FFTW_MEASURE));
            from_modes_ =
                own(fftw_plan_dft_c2r_3d(2 * n_, 2 * n_, 2 * n_, modes, padded_row(0), FFTW_MEASURE));
            kernel_ = workload.dipolar_kernel();
        }
        fftw_plan_with_nthreads(1);
        device_.copy(psi_.data(), initial.data(), initial.size() * sizeof(initial[0]));
    }

    void drift(bool half) override {
        fftw_execute(forward_.get());
        const Complex<double>* const factors = kinetic_[half ? 1 : 0].data();
        each_row(workload_.size() / n_, [=, psi = psi_.data(), n = n_, rank = workload_.rank](Index row) {
            const Complex<double> across = rank == 3 ? factors[row / n] * factors[row % n] : factors[row];
            for (int j = 0; j < n; ++j) put(psi[row * n + j], psi[row * n + j] * (factors[j] * across));
        });
        fftw_execute(inverse_.get());
    }

    void kick() override {
        if (padded_.data()) convolve();
        each_row(workload_.size() / n_, [this, w = workload_, n = n_](Index row) {
            const auto x = static_cast<int>(row / n);
            const auto y = static_cast<int>(row % n);
            const double across =
                (w.rank == 3 ? w.coordinate(x) * w.coordinate(x) : 0) + w.coordinate(y) * w.coordinate(y);
            const double* const phi =
                padded_.data() ? padded_row(Index{2} * n * x + y) : no_potential_.data();
            Complex<double>* const psi = psi_.data() + row * n;
            const double spacing = 2 * Workload::half_length / n;
            for (int j = 0; j < n; ++j) {
                const double z = spacing * j - Workload::half_length;
                const double potential = (across + z * z) / 2 + Workload::contact * norm(psi[j]) + phi[j];
                put(psi[j], psi[j] * cis_pi(potential * (-Workload::dt / pi)));
            }
        });
    }

    void wait() override {}

    State psi() override {
        State values(workload_.size());
        device_.copy(values.data(), psi_.data(), values.size() * sizeof(values[0]));
        return values;
    }

private:
    /// Part by part, which the compiler can vectorise.
    static void put(Complex<double>& to, const Complex<double>& value) {
        to.re = value.re;
        to.im = value.im;
    }

    template <class Body>
    void each_row(Index rows, const Body& body) const {
        with_vector<double>(device_.instructions(), [&]<class V>() {
            parallel_for(device_.threads(), rows,
                         [&](Index row, int) { Target<sizeof(V)>::run([body, row] { body(row); }); });
        });
    }

    double* padded_row(Index row) const { return reinterpret_cast<double*>(padded_.data() + row * (n_ + 1)); }

    void convolve() {
        each_row(Index{4} * n_ * n_, [this, n = n_](Index row) {
            const Index x = row / (Index{2} * n);
            const Index y = row % (Index{2} * n);
            double* const rho = padded_row(row);
            const int filled = x < n && y < n ? n : 0;
            for (int j = 0; j < filled; ++j) rho[j] = norm(psi_.data()[(x * n + y) * n + j]);
            std::fill(rho + filled, rho + Index{2} * n, 0.0);
        });
        fftw_execute(to_modes_.get());
        each_row(Index{4} * n_ * n_,
                 [modes = padded_.data(), kernel = kernel_.data(), length = n_ + 1](Index row) {
                     for (Index j = row * length; j < (row + 1) * length; ++j)
                         put(modes[j], scaled(modes[j], kernel[j]));
                 });
        fftw_execute(from_modes_.get());
    }

    Workload workload_;
    Device device_;
    int n_;
    Buffer<Complex<double>> psi_;
    Buffer<Complex<double>> padded_;
    std::array<std::vector<Complex<double>>, 2> kinetic_;
    std::vector<double> no_potential_;
    std::vector<double> kernel_;
    Plan forward_{nullptr, fftw_destroy_plan};
    Plan inverse_{nullptr, fftw_destroy_plan};
    Plan to_modes_{nullptr, fftw_destroy_plan};
    Plan from_modes_{nullptr, fftw_destroy_plan};
};

}  // namespace

std::unique_ptr<Baseline> fftw_baseline(const Workload& workload, const State& psi, int threads) {
    return std::make_unique<FftwBaseline>(workload, psi, threads);
}

}  // namespace undula::bench
