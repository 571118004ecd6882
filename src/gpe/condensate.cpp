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
    /// It has no state yet.
    CondensateIn(const Problem& problem, const Device& device, const Hamiltonian<Real>* earlier = nullptr)
        : problem_(problem),
          hamiltonian_(device, problem.grid, problem.model, earlier),
          observer_(hamiltonian_),
          psi_(device, problem.grid.size()),
          copy_(device, problem.evolve ? problem.grid.size() : 0) {
        if (problem.evolve) stepper_.emplace(hamiltonian_, psi_.data(), *problem.evolve);
    }

    void take_initial_state() {
        const Initial& initial = problem_.initial;
        upload(*initial.psi, psi_);
        const double mass = checked_mass(psi_.data(), initial.psi->label());
        if (initial.mass) {
            const auto factor = static_cast<Real>(std::sqrt(*initial.mass / mass));
            for_each(device(), problem_.grid.shape(), Product<Real>{psi_.data(), nullptr, factor});
        }
        device().synchronize();
    }

    const Problem& problem() const override { return problem_; }
    const Device& device() const override { return hamiltonian_.device(); }
    double time() const override { return time_; }

    Index steps_until(double t) const override {
        if (!problem_.evolve) throw InputError("the case has no [evolve] table to give the time step dt");
        const double dt = problem_.evolve->dt;
        if (!(t >= time_ - 1e-10 * dt && (t - origin_) / dt <= max_steps)) {
            throw InputError(fmt::format(
                "cannot advance from t = {:g} to t = {:g}; time goes forwards, for at most {:g} steps", time_,
                t, max_steps));
        }
        return steps_to_cover(t - origin_, dt) - steps_;
    }

    double time_after(Index steps) const override {
        return origin_ + static_cast<double>(steps_ + steps) * problem_.evolve->dt;
    }

    void advance_to(double t) override {
        const Index last = steps_ + steps_until(t);
        const double dt = problem_.evolve->dt;
        const Trace trace("step");
        const bool on_time = last <= steps_ || is_whole_steps(t - origin_, dt);
        guarded([&] {
            for (; steps_ < last; ++steps_) {
                const double start = time_after(0);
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
        device().synchronize();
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

    DeviceArray derivative(const std::array<int, 3>& orders) override {
        DeviceArray values(device(), problem_.grid.extents(), {.kind = 'c', .bytes = sizeof(Real)});
        device().queue_copy(gpu::Queue::work, values.memory.data(), closed().data(), values.memory.size());
        for (int axis = 0; axis < problem_.grid.rank; ++axis) {
            if (orders[axis] > 0) observer_.differentiate(values.data<Complex<Real>>(), axis, orders[axis]);
        }
        device().synchronize();
        return values;
    }

    void replace(const Field& psi) override {
        Buffer<Complex<Real>> own(device(), stepper_ ? 0 : psi_.size());
        Buffer<Complex<Real>>& spare = stepper_ ? copy_ : own;
        if (closed_ == &copy_) closed_ = nullptr;
        upload(psi, spare);
        replace(spare.data());
    }

    void replace(const void* psi) override {
        checked_mass(static_cast<const Complex<Real>*>(psi), "psi");
        adopt(psi, time_);
    }

    std::unique_ptr<Condensate> under(const Problem& problem) override {
        const Complex<Real>* const psi = closed().data();
        check_finite();
        auto next = std::make_unique<CondensateIn>(problem, device(), &hamiltonian_);
        next->adopt(psi, time_);
        return next;
    }

private:
    double checked_mass(const Complex<Real>* psi, const std::string& label) const {
        const double mass = observer_.mass(psi);
        if (mass > 0 && std::isfinite(mass)) return mass;
        throw InputError(fmt::format(
            "{}: its mass on the grid is {:g}; check its size, and that it lies in the box", label, mass));
    }

    void adopt(const void* psi, double t) {
        device().queue_copy(gpu::Queue::work, psi_.data(), psi, psi_.size() * sizeof(Complex<Real>));
        device().synchronize();
        if (stepper_) stepper_->restart();
        closed_ = &psi_;
        time_ = origin_ = finite_at_ = t;
        steps_ = 0;
        broken_ = false;
    }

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
        throw RunError(fmt::format(
            "the field stopped being finite between t = {:g} and t = {:g}; {}", finite_at_, time_,
            potential && potential->moves() ? "check that model.potential is finite throughout"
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
    const auto make = [&]<class Real>(Real) -> std::unique_ptr<Condensate> {
        auto condensate = std::make_unique<CondensateIn<Real>>(problem, device);
        condensate->take_initial_state();
        return condensate;
    };
    return precision == Precision::f32 ? make(float{}) : make(double{});
}

}  // namespace undula::gpe
