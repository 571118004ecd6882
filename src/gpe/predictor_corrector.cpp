#include "gpe/predictor_corrector.hpp"

#include "gpe/derivative_passes.hpp"
#include "gpe/pointwise.hpp"

namespace undula::gpe {

template <class Real>
PredictorCorrector<Real>::PredictorCorrector(Hamiltonian<Real>& hamiltonian)
    : hamiltonian_(&hamiltonian),
      predicted_(hamiltonian.device(), hamiltonian.lines().size()),
      rotated_(hamiltonian.device(), hamiltonian.model().rotates() ? hamiltonian.lines().size() : 0) {
    if (!rotated_.data()) return;
    for (const int axis : {0, 1}) hamiltonian.slabs().along(axis).template prepare<LinearPass<Real>>(axis);
}

template <class Real>
void PredictorCorrector<Real>::advance(Complex<Real>* psi, double start, double end, double dt) {
    for (const bool correcting : {false, true}) {
        const double t = correcting ? end : start;
        Complex<Real>* const frozen = correcting ? predicted_.data() : psi;
        const Real* const potential =
            hamiltonian_->long_range({frozen, predicted_.size()}, t, hamiltonian_->potential(t));
        parallel::for_each(hamiltonian_->device(), hamiltonian_->lines().box(),
                           FrozenStep<Real>{.psi = psi,
                                            .frozen = frozen,
                                            .q = rotation_term(frozen, t),
                                            .potential = potential,
                                            .local = hamiltonian_->local_terms({0, 1, 2}, t),
                                            .dt = static_cast<Real>(dt),
                                            .result = correcting ? psi : predicted_.data(),
                                            .average = correcting});
    }
}

template <class Real>
const Complex<Real>* PredictorCorrector<Real>::rotation_term(const Complex<Real>* state, double t) {
    if (!rotated_.data()) return nullptr;
    hamiltonian_->apply_linear(state, rotated_.data(), 0, -hamiltonian_->model().rotation.at(t));
    return rotated_.data();
}

template class PredictorCorrector<float>;
template class PredictorCorrector<double>;

}  // namespace undula::gpe
