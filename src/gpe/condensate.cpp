#include "gpe/condensate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/trace.hpp"
#include "gpe/observer.hpp"
#include "gpe/pointwise.hpp"
#include "gpe/stepper.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

template <class Real>
class CondensateIn final : public Condensate {
public:
    CondensateIn(const Problem& problem, const Device& device)
        : problem_(problem),
          hamiltonian_(device, problem.grid, problem.model),
          observer_(hamiltonian_),
          psi_(device, problem.grid.size()),
          copy_(device, problem.evolve ? problem.grid.size() : 0) {
        if (problem.evolve) stepper_.emplace(hamiltonian_, psi_.data(), *problem.evolve);
        upload(*problem.initial.psi, psi_);
        const double mass = observer_.mass(psi_.data());
        if (!(mass > 0 && std::isfinite(mass))) {
            throw InputError(
                fmt::format("{}: its mass on the grid is {:g}; check its size, and that it lies in the box",
                            problem.initial.psi->label(), mass));
        }
        if (const auto wanted = problem.initial.mass) {
            const auto factor = static_cast<Real>(std::sqrt(*wanted / mass));
            for_each(device, problem.grid.shape(), Product<Real>{psi_.data(), nullptr, factor});
        }
        device.synchronize();
    }

    const Problem& problem() const override { return problem_; }
    double time() const override { return time_; }

    void advance_to(double t) override {
        if (!problem_.evolve || !stepper_)
            throw InputError("the case has no [evolve] table to give the time step dt");
        const double dt = problem_.evolve->dt;
        if (!(t >= time_ && (t - origin_) / dt <= max_steps)) {
            throw InputError(fmt::format("cannot advance from t = {:g} to t = {:g}", time_, t));
        }
        const Trace trace("step");
        const Index last = steps_to_cover(t - origin_, dt);
        const bool on_time = last <= steps_ || is_whole_steps(t - origin_, dt);
        guarded([&] {
            for (; steps_ < last; ++steps_) {
                const double start = origin_ + static_cast<double>(steps_) * dt;
                closed_ = nullptr;
                stepper_->step(start, on_time || steps_ + 1 < last ? dt : t - start);
            }
        });
        time_ = t;
        if (!on_time) {
            origin_ = t;
            steps_ = 0;
        }
    }

    void settle() override {
        if (stepper_) guarded([&] { stepper_->settle(); });
        hamiltonian_.device().synchronize();
    }

    void check_finite() override { require_finite(observer_.mass(psi_.data())); }

    Measurement measure() override {
        const Trace trace("measure");
        Measurement result = observer_.measure(closed().data(), time_);
        require_finite(result.observables.mass + result.observables.energy);
        return result;
    }

    std::vector<std::complex<double>> read(const Slab& slab) override {
        std::vector<std::complex<double>> values(slab.size());
        std::ranges::transform(closed().read(slab.offset, slab.size()), values.begin(),
                               [](const Complex<Real>& v) { return std::complex<double>(v.re, v.im); });
        return values;
    }

    void replace(std::span<const std::complex<double>> psi) override {
        for (const Slab& slab : slabs(problem_.grid.shape())) {
            write_complex(psi_, slab.offset, psi.subspan(slab.offset, slab.size()));
        }
        if (stepper_) stepper_->restart();
        closed_ = &psi_;
        origin_ = finite_at_ = time_;
        steps_ = 0;
        broken_ = false;
    }

private:
    /// The state at `time()`, which unlike `psi_` is not in mid-step.
    const Buffer<Complex<Real>>& closed() {
        guarded([&] {
            if (!closed_)
                closed_ = stepper_ && stepper_->close(copy_.data()) == copy_.data() ? &copy_ : &psi_;
        });
        return *closed_;
    }

    /// A step that throws leaves the state between two times, so nothing may be read from it afterwards.
    template <class Work>
    void guarded(const Work& work) {
        if (broken_) throw RunError("an earlier step failed and left no valid state; set psi to go on");
        broken_ = true;
        work();
        broken_ = false;
    }

    void require_finite(double total) {
        if (std::isfinite(total)) {
            finite_at_ = time_;
            return;
        }
        if (time_ == 0)
            throw InputError(
                "the energy at t = 0 overflows; check the sizes of initial.psi, initial.mass and the model");
        const FieldPointer& potential = problem_.model.potential;
        throw RunError(fmt::format("the field stopped being finite between t = {:g} and t = {:g}; {}",
                                   finite_at_, time_,
                                   potential && potential->moving_formula()
                                       ? "check that model.potential is finite throughout"
                                       : "check the sizes of the model's terms, and any warning above"));
    }

    Problem problem_;
    Hamiltonian<Real> hamiltonian_;
    Observer<Real> observer_;
    Buffer<Complex<Real>> psi_;
    Buffer<Complex<Real>> copy_;
    std::optional<Stepper<Real>> stepper_;
    const Buffer<Complex<Real>>* closed_ = &psi_;  ///< Null until the state is asked for.

    double time_ = 0;
    double origin_ = 0;  ///< Steps start at `origin_` plus whole multiples of dt, so no error builds up.
    Index steps_ = 0;
    double finite_at_ = 0;
    bool broken_ = false;
};

/// The memory on the device that does the work, in complex values.
double values_needed(const Problem& problem, bool on_gpu, int threads) {
    const auto& [grid, model, initial, evolve, output] = problem;
    double fields = model.potential ? 2 : 1.5;  // psi, the scratch field and the potential
    if (evolve) fields += 1;
    if (evolve && evolve->scheme == Scheme::predictor_corrector) fields += model.rotates() ? 2 : 1;
    return fields * static_cast<double>(grid.size()) + convolution_values(grid, model, on_gpu, threads) +
           fft::workspace_values(grid.shape(), grid.rank, on_gpu, threads);
}

}  // namespace

Demand demand_of(const Problem& problem, const Resources& resources) {
    // Starting a GPU takes about a second, in which a core kicks some 1e8 points. On a small grid
    // each launch takes longer than the CPU's whole pass.
    constexpr double break_even_points = 1e8;
    constexpr Index smallest_gpu_grid = 4096;

    const int threads = threads_of(resources);
    const double value_bytes = resources.precision == Precision::f32 ? 8 : 16;
    const auto points = static_cast<double>(problem.grid.size());
    const auto [nx, ny, nz] = problem.grid.shape();
    // Slabs on their way in or out; the nonlocal kernel's planes are four times as large.
    const double staging =
        4 * 16 * std::min(std::max(4.0 * static_cast<double>(ny * nz), 0x1p20), 4 * points);

    double kicks = 1;
    if (const auto& evolve = problem.evolve)
        kicks += evolve->t_end / evolve->dt * kicks_per_step(evolve->order);
    const double work = points * kicks * (problem.model.has_long_range() ? 4 : 1);
    const Footprint on_cpu{.host_bytes = value_bytes * values_needed(problem, false, threads) + staging};
    const Footprint on_gpu{.host_bytes = value_bytes * points + staging,
                           .device_bytes = value_bytes * values_needed(problem, true, threads)};
    return {.footprint = [=](const Device& device) { return device.gpu() ? on_gpu : on_cpu; },
            .gpu_pays =
                problem.grid.size() >= smallest_gpu_grid && work >= break_even_points * std::sqrt(threads)};
}

std::unique_ptr<Condensate> make_condensate(const Problem& problem, const Device& device,
                                            Precision precision) {
    const Trace trace("set up");
    if (precision == Precision::f32) return std::make_unique<CondensateIn<float>>(problem, device);
    return std::make_unique<CondensateIn<double>>(problem, device);
}

}  // namespace undula::gpe
