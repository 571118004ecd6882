#include "gpe/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "gpe/mixture.hpp"

namespace undula::gpe {

template <class Real>
Stepper<Real>::Stepper(Hamiltonian<Real>& hamiltonian, State<Real>& psi, const Evolution& evolution)
    : hamiltonian_(&hamiltonian),
      psi_(&psi),
      t_end_(evolution.t_end),
      splitting_(hamiltonian.grid().rank, hamiltonian.model(), evolution,
                 hamiltonian.slabs().is_shared() && hamiltonian.slabs().cut() == 2),
      flows_(hamiltonian) {
    const Model& model = hamiltonian.model();
    if (evolution.scheme == Scheme::predictor_corrector) {
        predictor_corrector_.emplace(hamiltonian);
    } else if (model.damping > 0) {
        damper_.emplace(flows_);
    } else if (model.count() > 1) {
        for (const int axis : splitting_.kick_axes()) prepare_mixture(flows_, axis);
    } else if (model.has_long_range()) {
        flows_.lines(0).template prepare<DensityPass<Real>>(0);
        flows_.lines(0).template prepare<LongRangeKickPass<Real>>(0);
    } else if (model.loses_mass()) {
        for (const int axis : splitting_.kick_axes())
            flows_.lines(axis).template prepare<KickPass<Real, true>>(axis);
    } else {
        for (const int axis : splitting_.kick_axes())
            flows_.lines(axis).template prepare<KickPass<Real, false>>(axis);
    }
}

template <class Real>
void Stepper<Real>::step(double start, double dt) {
    if (damper_ && splitting_.is_closed()) damper_->begin(*psi_);
    splitting_.step(start, dt, queue_);
    run_queue(false);
}

template <class Real>
void Stepper<Real>::settle() {
    run_queue(true);
}

template <class Real>
State<Real>& Stepper<Real>::close(State<Real>& copy) {
    settle();
    bring_home();
    if (splitting_.is_closed()) return *psi_;
    // Alone, the first drift makes the copy.
    bool is_copied = hamiltonian_->slabs().is_shared();
    if (is_copied) copy.assign(*psi_);
    for (const AxisFlow& flow : splitting_.closing()) {
        const Components<Real> to = move(copy, flows_.side_of(flow.axis));
        flows_.drift_all(flow, std::exchange(is_copied, true) ? to : psi_->components(), to)({});
    }
    move(copy, Side::home);
    if (damper_) damper_->restore_masses(copy);
    return copy;
}

template <class Real>
void Stepper<Real>::restart() {
    queue_.clear();
    splitting_.restart();
    side_ = Side::home;
}

template <class Real>
void Stepper<Real>::keep(const io::Archive& archive) {
    settle();
    bring_home();
    archive("psi", *psi_);
    archive("splitting", splitting_);
    if (damper_) archive("damper", *damper_);
}

template <class Real>
Components<Real> Stepper<Real>::move(const State<Real>& state, Side side) {
    fft::SlabGrid<Real>& slabs = hamiltonian_->slabs();
    const Components<Real> turned{slabs.spare(), slabs.along(0).size(), state.count()};
    for (int j = 0; side != side_ && j < state.count(); ++j) {
        if (side == Side::turned) {
            slabs.transposer().turn(state[j], turned[j]);
        } else {
            slabs.transposer().turn_back(turned[j], state[j]);
        }
    }
    side_ = side;
    return side == Side::turned ? turned : state.components();
}

template <class Real>
void Stepper<Real>::run_queue(bool all) {
    const bool fuses = !predictor_corrector_ && !damper_;
    const bool has_planes = hamiltonian_->grid().rank == 3 && fuses;
    while (!queue_.empty()) {
        // Passes along y and z that follow one another go through each x plane together.
        auto end = queue_.begin() + 1;
        if (has_planes && queue_.front().axis != 0) end = std::ranges::find(queue_, 0, &Pass::axis);
        if (end == queue_.end() && !all) return;
        const std::vector<Pass> passes(queue_.begin(), end);
        queue_.erase(queue_.begin(), end);
        if (fuses) {
            run_together(passes);
        } else {
            run_apart(passes.front());
        }
    }
}

/// There is at most one kick between two passes along x, so one potential serves them all. Several passes in
/// a row are all at home.
template <class Real>
void Stepper<Real>::run_together(std::span<const Pass> passes) {
    std::vector<Launch> launches(passes.size());
    std::ranges::transform(passes, launches.begin(), [&](const Pass& pass) { return launch_of(pass); });
    if (launches.size() == 1) return launches.front()({});
    hamiltonian_->lines().by_planes([&](const std::optional<fft::Planes>& planes) {
        for (const Launch& launch : launches) launch(planes);
    });
}

template <class Real>
Launch Stepper<Real>::launch_of(const Pass& pass) {
    if (pass.is_plain_drift()) return drift(*pass.before);
    if (psi_->count() > 1) return kick_mixture(flows_, psi_for(pass.axis), pass);
    if (hamiltonian_->model().has_long_range()) return kick_long_range(pass);
    return hamiltonian_->model().loses_mass() ? kick_locally<true>(pass) : kick_locally<false>(pass);
}

template <class Real>
template <bool Decays>
Launch Stepper<Real>::kick_locally(const Pass& pass) {
    const auto potential = pass.kick ? flows_.potential(pass.axis, pass.kick->time) : LineView<const Real>{};
    const auto field = flows_.lines(pass.axis).view(pass.axis, psi_for(pass.axis)[0]);
    return flows_.launch(pass.axis, KickPass<Real, Decays>{.field = field,
                                                           .potential = potential,
                                                           .before = flows_.drift(pass.before),
                                                           .decay = flows_.decay(pass),
                                                           .kick = flows_.kick(pass),
                                                           .after = flows_.drift(pass.after)});
}

/// The last convolution begins and ends in the passes on either side of the kick; any other runs whole.
template <class Real>
Launch Stepper<Real>::kick_long_range(const Pass& pass) {
    const auto terms = hamiltonian_->convolutions();
    Convolution<Real>& fused = *terms.back();
    fft::LineGrid<Real>& lines = flows_.lines(0);
    const Side side = flows_.side_of(0);
    const Components<Real> psi = psi_for(0);
    const auto field = lines.view(0, psi[0]);
    const Decay<Real> decay = flows_.decay(pass);
    const Real* potential = nullptr;
    if (pass.kick) {
        const double t = pass.kick->time;
        lines.run(0, DensityPass<Real>{.field = field,
                                       .before = flows_.drift(pass.before),
                                       .decay = decay,
                                       .spectrum = fused.spectrum()});
        fused.convolve(t);
        potential = hamiltonian_->potential(t, 0, side);
        if (terms.size() > 1)
            potential =
                hamiltonian_->convolve(terms.first(terms.size() - 1), hamiltonian_->density(psi, side), t,
                                       hamiltonian_->scratch(), potential, side);
    }
    return flows_.launch(0, LongRangeKickPass<Real>{.field = field,
                                                    .potential = lines.view(0, potential),
                                                    .spectrum = fused.spectrum(),
                                                    .kick = flows_.kick(pass),
                                                    .decay = decay,
                                                    .after = flows_.drift(pass.after)});
}

template <class Real>
void Stepper<Real>::run_apart(const Pass& pass) {
    const auto run_drift = [&](const AxisFlow& flow) { drift(flow)({}); };
    if (pass.before) run_drift(*pass.before);
    if (pass.kick) bring_home();
    if (pass.kick && damper_) {
        damper_->advance(*psi_, pass);
    } else if (pass.kick) {
        const auto [middle, dt, lead] = *pass.kick;
        // A formula may be defined only up to t_end, so rounding must not carry the clock past it.
        const double end = std::abs(middle + dt / 2 - t_end_) < 1e-9 * dt ? t_end_ : middle + dt / 2;
        predictor_corrector_->advance((*psi_)[0], middle - dt / 2, end, dt);
    }
    if (pass.after) run_drift(*pass.after);
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace undula::gpe
