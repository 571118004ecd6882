#include "gpe/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace undula::gpe {

template <class Real>
Stepper<Real>::Stepper(Hamiltonian<Real>& hamiltonian, Complex<Real>* psi, const Evolution& evolution)
    : hamiltonian_(&hamiltonian),
      lines_(&hamiltonian.lines()),
      psi_(psi),
      t_end_(evolution.t_end),
      splitting_(hamiltonian.grid().rank, hamiltonian.model(), evolution) {
    for (int axis = 0; axis < hamiltonian.grid().rank; ++axis)
        lines_->template prepare<DriftPass<Real>>(axis);
    if (evolution.scheme == Scheme::predictor_corrector) {
        predictor_corrector_.emplace(hamiltonian);
    } else if (hamiltonian.model().has_long_range()) {
        lines_->template prepare<LongRangeKickPass<Real>>(0);
    } else {
        for (const int axis : splitting_.kick_axes()) lines_->template prepare<KickPass<Real>>(axis);
    }
}

template <class Real>
void Stepper<Real>::step(double start, double dt) {
    splitting_.step(start, dt, queue_);
    run_queue(false);
}

template <class Real>
void Stepper<Real>::settle() {
    run_queue(true);
}

template <class Real>
Complex<Real>* Stepper<Real>::close(Complex<Real>* copy) {
    settle();
    Complex<Real>* state = psi_;
    for (const AxisFlow& flow : splitting_.closing()) {
        lines_->run(flow.axis, drift_pass(flow, state, copy));
        state = copy;
    }
    return state;
}

template <class Real>
void Stepper<Real>::restart() {
    queue_.clear();
    splitting_.restart();
}

template <class Real>
void Stepper<Real>::run_queue(bool all) {
    const bool has_planes = hamiltonian_->grid().rank == 3 && !predictor_corrector_;
    while (!queue_.empty()) {
        // Passes along y and z that follow one another go through each x plane together.
        auto end = queue_.begin() + 1;
        if (has_planes && queue_.front().axis != 0) end = std::ranges::find(queue_, 0, &Pass::axis);
        if (end == queue_.end() && !all) return;
        const std::vector<Pass> passes(queue_.begin(), end);
        queue_.erase(queue_.begin(), end);

        const Pass& first = passes.front();
        if (predictor_corrector_) {
            run_predictor_corrector(first);
        } else if (hamiltonian_->model().has_long_range() && !first.is_plain_drift()) {
            run_long_range(first);
        } else {
            run_together(passes);
        }
    }
}

template <class Real>
void Stepper<Real>::run_together(std::span<const Pass> passes) {
    std::vector<Program> programs;
    for (const Pass& pass : passes) {
        if (pass.is_plain_drift()) {
            programs.emplace_back(drift_pass(*pass.before, psi_, psi_));
            continue;
        }
        // There is at most one kick between two passes along x, so one potential serves them all.
        const Real* potential = pass.kick ? hamiltonian_->potential(pass.kick->time) : nullptr;
        programs.emplace_back(KickPass<Real>{.field = lines_->view(pass.axis, psi_),
                                             .potential = lines_->view(pass.axis, potential),
                                             .before = drift(pass.before),
                                             .kick = kick(pass),
                                             .after = drift(pass.after)});
    }
    const auto run = [&](const std::optional<fft::Planes>& planes) {
        for (std::size_t n = 0; n < passes.size(); ++n) {
            std::visit([&](const auto& program) { lines_->run(passes[n].axis, program, planes); },
                       programs[n]);
        }
    };
    if (passes.size() > 1) {
        lines_->by_planes(run);
    } else {
        run({});
    }
}

/// The last convolution begins and ends in the passes on either side of the kick; any other runs whole.
template <class Real>
void Stepper<Real>::run_long_range(const Pass& pass) {
    const auto& terms = hamiltonian_->convolutions();
    Convolution<Real>& fused = *terms.back();
    const auto field = lines_->view(0, psi_);
    const Real* potential = nullptr;
    if (pass.kick) {
        const double t = pass.kick->time;
        lines_->run(
            0, DensityPass<Real>{.field = field, .before = drift(pass.before), .spectrum = fused.spectrum()});
        fused.convolve(t);
        potential = hamiltonian_->potential(t);
        for (const auto& term : std::span(terms).first(terms.size() - 1)) {
            potential = hamiltonian_->add_convolution(*term, psi_, t, potential);
        }
    }
    lines_->run(0, LongRangeKickPass<Real>{.field = field,
                                           .potential = lines_->view(0, potential),
                                           .spectrum = fused.spectrum(),
                                           .kick = kick(pass),
                                           .after = drift(pass.after)});
}

template <class Real>
void Stepper<Real>::run_predictor_corrector(const Pass& pass) {
    if (pass.before) lines_->run(pass.axis, drift_pass(*pass.before, psi_, psi_));
    if (pass.kick) {
        const auto [middle, dt] = *pass.kick;
        // A formula may be defined only up to t_end, so rounding must not carry the clock past it.
        const double end = std::abs(middle + dt / 2 - t_end_) < 1e-9 * dt ? t_end_ : middle + dt / 2;
        predictor_corrector_->advance(psi_, middle - dt / 2, end, dt);
    }
    if (pass.after) lines_->run(pass.axis, drift_pass(*pass.after, psi_, psi_));
}

template <class Real>
Drift<Real> Stepper<Real>::drift(const std::optional<AxisFlow>& flow) const {
    if (!flow) return {};
    const double k = 2 * pi / hamiltonian_->grid().axes[flow->axis].period();
    return {
        .active = true,
        .curvature = static_cast<Real>(-flow->spread * k * k / pi),
        .shear = flow->shear == 0 ? Lever<Real>{} : hamiltonian_->lever(flow->axis, -flow->shear * k / pi)};
}

template <class Real>
Kick<Real> Stepper<Real>::kick(const Pass& pass) const {
    if (!pass.kick) return {};
    return {.active = true,
            .rate = static_cast<Real>(-pass.kick->duration / pi),
            .local =
                hamiltonian_->local_terms(fft::roles(hamiltonian_->grid().rank, pass.axis), pass.kick->time)};
}

template <class Real>
DriftPass<Real> Stepper<Real>::drift_pass(const AxisFlow& flow, const Complex<Real>* from,
                                          Complex<Real>* to) const {
    return {.from = lines_->view(flow.axis, from), .to = lines_->view(flow.axis, to), .drift = drift(flow)};
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace undula::gpe
