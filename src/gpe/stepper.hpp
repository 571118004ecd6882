// Runs the passes that Splitting plans.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "gpe/damper.hpp"
#include "gpe/flows.hpp"
#include "gpe/predictor_corrector.hpp"

namespace undula::gpe {

template <class Real>
class Stepper {
public:
    /// Advances `psi` in place, leaving it in mid-step.
    Stepper(Hamiltonian<Real>& hamiltonian, State<Real>& psi, const Evolution& evolution);
    Stepper(const Stepper&) = delete;  // the damper points at the flows
    Stepper& operator=(const Stepper&) = delete;

    /// Takes a step but for its last passes, which wait to be shared with the next.
    void step(double start, double dt);
    /// Runs the passes that are waiting.
    void settle();
    /// Between steps, ranks may leave the state turned, in their spare field. This puts it back into `psi`.
    void bring_home() { move(*psi_, Side::home); }
    /// The state at the end of the last step: `copy`, or `psi` itself if no step has been taken.
    State<Real>& close(State<Real>& copy);
    /// Takes `psi` as a fresh state.
    void restart();
    /// `psi` as it rests in mid-step, and what it lacks of a whole one.
    void keep(const io::Archive& archive);

private:
    /// The state that is being worked on, moved to a side if it is not there.
    Components<Real> move(const State<Real>& state, Side side);
    Components<Real> psi_for(int axis) { return move(*psi_, flows_.side_of(axis)); }
    void run_queue(bool all);
    void run_together(std::span<const Pass> passes);
    /// For the schemes whose kick shares no pass with a drift.
    void run_apart(const Pass& pass);
    Launch launch_of(const Pass& pass);
    template <bool Decays>
    Launch kick_locally(const Pass& pass);
    Launch kick_long_range(const Pass& pass);
    Launch drift(const AxisFlow& flow) {
        const Components<Real> psi = psi_for(flow.axis);
        return flows_.drift_all(flow, psi, psi);
    }

    Hamiltonian<Real>* hamiltonian_;
    State<Real>* psi_;
    double t_end_;
    Splitting splitting_;
    Flows<Real> flows_;
    std::optional<PredictorCorrector<Real>> predictor_corrector_;
    std::optional<Damper<Real>> damper_;
    std::deque<Pass> queue_;
    Side side_ = Side::home;
};

}  // namespace undula::gpe
