#include "gpe/condensate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/trace.hpp"
#include "gpe/ground_state.hpp"
#include "gpe/observer.hpp"
#include "gpe/stepper.hpp"
#include "gpe/vortices.hpp"
#include "gpe/warm_start.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

template <class Real>
class CondensateIn final : public Condensate {
public:
    /// It has no state yet.
    CondensateIn(const Stage& stage, const Device& device, double t,
                 const Hamiltonian<Real>* earlier = nullptr)
        : stage_(stage),
          hamiltonian_(device, stage.grid, stage.model, t, earlier),
          observer_(hamiltonian_),
          vortex_finder_(device, stage.grid, stage.model.count()),
          psi_(hamiltonian_.new_state()),
          copy_(device, stage.grid, stage.evolve ? psi_.count() : 0),
          time_(t),
          origin_(t),
          finite_at_(t) {
        if (stage.evolve) stepper_.emplace(hamiltonian_, psi_, *stage.evolve);
    }

    /// For whoever gives it its first state.
    State<Real>& state() { return psi_; }

    const Stage& stage() const override { return stage_; }
    const Device& device() const override { return hamiltonian_.device(); }
    double time() const override { return time_; }

    Index steps_until(double t) const override {
        if (!stage_.evolve) throw InputError("the case has no [evolve] table to give the time step dt");
        const double dt = stage_.evolve->dt;
        if (!(t >= time_ - (2e-9 * dt + 2e-15 * time_) && (t - origin_) / dt <= max_steps)) {
            throw InputError(fmt::format(
                "cannot advance from t = {:g} to t = {:g}; time goes forwards, for at most {:g} steps", time_,
                t, max_steps));
        }
        return steps_to_cover(t - origin_, dt) - steps_;
    }

    double time_after(Index steps) const override {
        return origin_ + static_cast<double>(steps_ + steps) * stage_.evolve->dt;
    }

    void advance_to(double t) override {
        const Index last = steps_ + steps_until(t);
        const double dt = stage_.evolve->dt;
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
        vortex_finder_.search();
        device().synchronize();
    }

    void check_finite() override {
        if (stepper_) stepper_->bring_home();
        require_finite(psi_.mass());
    }

    Relaxation relax(const Search& search, const io::Bookmark& bookmark) override {
        adopt(closed()[0]);
        if constexpr (std::is_same_v<Real, double>) {
            return gpe::relax(hamiltonian_, psi_, time_, search, bookmark);
        } else {  // rounding to f32 alone leaves a residual of 1e-5 or more
            Hamiltonian<double> hamiltonian(device(), stage_.grid, stage_.model, time_);
            State<double> psi = hamiltonian.new_state();
            psi.convert(psi_);
            Relaxation relaxation = gpe::relax(hamiltonian, psi, time_, search, bookmark);
            psi_.convert(psi);
            device().synchronize();
            return relaxation;
        }
    }

    Measurement measure() override {
        const Trace trace("measure");
        Measurement result = observer_.measure(closed(), time_);
        require_finite(result.observables.mass + result.observables.energy);
        return result;
    }

    std::vector<Vortex> vortices() override { return vortex_finder_.find(closed()); }

    std::future<std::vector<Vortex>> vortices_later() override {
        vortex_finder_.begin(closed());
        auto later = std::async(std::launch::deferred, [this] { return vortex_finder_.finish(); });
        if (closed_ == &psi_) later.wait();  // the next step changes that one
        return later;
    }

    double integrate(const Formula& integrand) override {
        return observer_.integrate(closed(), Sampler<Real>(device(), stage_.grid, psi_.home().box, integrand),
                                   time_);
    }

    Image image(FrameField field, const Grid& grid, const Listener& listener) override {
        return image_of(closed(), field, grid, listener);
    }

    DeviceArray derivative(const std::array<int, 3>& orders) override {
        DeviceArray values(device(), extents_of(stage_), {.kind = 'c', .bytes = sizeof(Real)});
        device().queue_copy(gpu::Queue::work, values.memory.data(), closed()[0], values.memory.size());
        for (int j = 0; j < psi_.count(); ++j) {
            for (int axis = 0; axis < stage_.grid.rank; ++axis) {
                if (orders[axis] > 0)
                    observer_.differentiate(values.data<Complex<Real>>() + j * stage_.grid.size(), axis,
                                            orders[axis]);
            }
        }
        device().synchronize();
        return values;
    }

    void replace(const Initial& initial, const Listener& listener) override {
        replace_with([&](State<Real>& spare) { spare.prepare(initial, listener); });
    }

    void replace(const void* psi) override {
        replace_with([&](State<Real>& spare) {
            spare.copy_from(psi);
            spare.check_mass("psi");
        });
    }

    std::unique_ptr<Condensate> under(const Stage& stage) override {
        const State<Real>& psi = closed();
        check_finite();
        auto next = std::make_unique<CondensateIn>(stage, device(), time_, &hamiltonian_);
        next->adopt(psi[0]);
        return next;
    }

    AnyState snapshot() override {
        State<Real> copy = hamiltonian_.new_state();
        copy.assign(closed());
        check_finite();
        return copy;
    }

    void keep(const io::Archive& archive) override {
        if (archive.is_saving()) {
            settle();
            check_finite();
        }
        stepper_->keep(archive);
        archive("time", time_);
        archive("origin", origin_);
        archive.count("steps", steps_);
        finite_at_ = time_;
        closed_ = nullptr;
    }

    void save_shape(const io::Archive& archive) override { gpe::save_shape(archive, closed()); }

    void load_shape(const io::Archive& archive) override {
        const std::optional<State<Real>> earlier = gpe::load_shape(archive, closed(), stage_.model);
        if (!earlier) return;
        const std::vector<double> masses = kept_masses(stage_.model, closed().masses());
        replace_with([&](State<Real>& spare) {
            spare.assign(*earlier);
            spare.normalise(masses);
        });
    }

private:
    template <class Fill>
    void replace_with(const Fill& fill) {
        State<Real> own(device(), stage_.grid, stepper_ ? 0 : psi_.count());
        State<Real>& spare = stepper_ ? copy_ : own;
        if (closed_ == &copy_) closed_ = nullptr;
        fill(spare);
        adopt(spare[0]);
    }

    void adopt(const Complex<Real>* psi) {
        if (psi != psi_[0]) psi_.copy_from(psi);
        device().synchronize();
        if (stepper_) stepper_->restart();
        closed_ = &psi_;
        origin_ = finite_at_ = time_;
        steps_ = 0;
        broken_ = false;
    }

    /// The state at `time()`, which unlike `psi_` is not in mid-step.
    const State<Real>& closed() {
        guarded([&] {
            if (!closed_) closed_ = stepper_ ? &stepper_->close(copy_) : &psi_;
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
        throw RunError(fmt::format("the field stopped being finite between t = {:g} and t = {:g}; {}",
                                   finite_at_, time_,
                                   std::ranges::any_of(stage_.model.fields(), &Field::moves)
                                       ? "check that model.potential is finite throughout"
                                       : "check the sizes of the model's terms, and any warning above"));
    }

    Stage stage_;
    Hamiltonian<Real> hamiltonian_;
    Observer<Real> observer_;
    VortexFinder<Real> vortex_finder_;
    State<Real> psi_;
    State<Real> copy_;
    std::optional<Stepper<Real>> stepper_;
    const State<Real>* closed_ = &psi_;  ///< Null until the state is asked for.

    double time_;
    double origin_;  ///< Steps start at `origin_` plus whole multiples of dt, so no error builds up.
    Index steps_ = 0;
    double finite_at_;
    bool broken_ = false;
};

}  // namespace

Extents extents_of(const Stage& stage) {
    Extents extents = stage.grid.extents();
    if (stage.model.count() > 1) extents.insert(extents.begin(), stage.model.count());
    return extents;
}

std::unique_ptr<Condensate> make_condensate(const Problem& problem, const Device& device, Precision precision,
                                            const Listener& listener) {
    const Trace trace("set up");
    const auto make = [&]<class Real>(Real) -> std::unique_ptr<Condensate> {
        auto condensate = std::make_unique<CondensateIn<Real>>(problem.stages.front(), device, 0);
        condensate->state().prepare(problem.initial, listener);
        return condensate;
    };
    return precision == Precision::f32 ? make(float{}) : make(double{});
}

std::unique_ptr<Condensate> empty_condensate(const Stage& stage, const Device& device, Precision precision) {
    const Trace trace("set up");
    if (precision == Precision::f32) return std::make_unique<CondensateIn<float>>(stage, device, stage.start);
    return std::make_unique<CondensateIn<double>>(stage, device, stage.start);
}

std::unique_ptr<Condensate> begin_stage(const Stage& stage, const AnyState& earlier, double t,
                                        const Listener& listener) {
    const Trace trace("set up");
    const auto make = [&]<class Real>(const State<Real>& psi) -> std::unique_ptr<Condensate> {
        auto condensate = std::make_unique<CondensateIn<Real>>(stage, psi.device(), t);
        condensate->state().assign(psi);
        if (psi.grid() != stage.grid)
            compare_masses(psi.mass(), condensate->state().mass(), stage.key + ".grid", listener);
        condensate->state().add(stage.noise);
        psi.device().synchronize();
        return condensate;
    };
    return std::visit(make, earlier);
}

}  // namespace undula::gpe
