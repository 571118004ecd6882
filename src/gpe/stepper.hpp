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
    /// The state at the end of the last step: `copy`, or `psi` itself if no step has been taken.
    State<Real>& close(State<Real>& copy);
    /// Takes `psi` as a fresh state.
    void restart();

private:
    void run_queue(bool all);
    void run_together(std::span<const Pass> passes);
    /// For the schemes whose kick shares no pass with a drift.
    void run_apart(const Pass& pass);
    Launch launch_of(const Pass& pass);
    template <bool Decays>
    Launch kick_locally(const Pass& pass);
    Launch kick_long_range(const Pass& pass);
    Launch drift(const AxisFlow& flow) const {
        return flows_.drift_all(flow, psi_->components(), psi_->components());
    }

    Hamiltonian<Real>* hamiltonian_;
    fft::LineGrid<Real>* lines_;
    State<Real>* psi_;
    double t_end_;
    Splitting splitting_;
    Flows<Real> flows_;
    std::optional<PredictorCorrector<Real>> predictor_corrector_;
    std::optional<Damper<Real>> damper_;
    std::deque<Pass> queue_;
};

}  // namespace undula::gpe
