// Runs the passes that Splitting plans.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <variant>

#include "gpe/hamiltonian.hpp"
#include "gpe/predictor_corrector.hpp"
#include "gpe/splitting.hpp"

namespace undula::gpe {

template <class Real>
class Stepper {
public:
    /// Advances `psi` in place, leaving it in mid-step.
    Stepper(Hamiltonian<Real>& hamiltonian, Complex<Real>* psi, const Evolution& evolution);

    /// Takes a step but for its last passes, which wait to be shared with the next.
    void step(double start, double dt);
    /// Runs the passes that are waiting.
    void settle();
    /// The state at the end of the last step: in `copy`, or `psi` itself if no step has been taken.
    Complex<Real>* close(Complex<Real>* copy);
    /// Takes `psi` as a fresh state.
    void restart();

private:
    /// A pass with its coefficients worked out.
    using Program = std::variant<DriftPass<Real>, KickPass<Real>>;

    void run_queue(bool all);
    void run_together(std::span<const Pass> passes);
    void run_long_range(const Pass& pass);
    void run_predictor_corrector(const Pass& pass);

    Drift<Real> drift(const std::optional<AxisFlow>& flow) const;
    Kick<Real> kick(const Pass& pass) const;
    DriftPass<Real> drift_pass(const AxisFlow& flow, const Complex<Real>* from, Complex<Real>* to) const;

    Hamiltonian<Real>* hamiltonian_;
    fft::LineGrid<Real>* lines_;
    Complex<Real>* psi_;
    double t_end_;
    Splitting splitting_;
    std::optional<PredictorCorrector<Real>> predictor_corrector_;
    std::deque<Pass> queue_;
};

}  // namespace undula::gpe
