#include "gpe/predictor_corrector.hpp"

#include "gpe/derivative_passes.hpp"
#include "gpe/pointwise.hpp"

namespace undula::gpe {

template <class Real>
PredictorCorrector<Real>::PredictorCorrector(Hamiltonian<Real>& hamiltonian)
    : hamiltonian_(&hamiltonian),
      predicted_(hamiltonian.device(), hamiltonian.grid().size()),
      rotated_(hamiltonian.device(), hamiltonian.model().rotates() ? hamiltonian.grid().size() : 0) {
    if (!rotated_.data()) return;
    for (const int axis : {0, 1}) hamiltonian.lines().template prepare<LeverPass<Real>>(axis);
}

template <class Real>
void PredictorCorrector<Real>::advance(Complex<Real>* psi, double start, double end, double dt) {
    for (const bool correcting : {false, true}) {
        const double t = correcting ? end : start;
        Complex<Real>* const frozen = correcting ? predicted_.data() : psi;
        const Real* potential = hamiltonian_->potential(t);
        for (const auto& term : hamiltonian_->convolutions()) {
            potential = hamiltonian_->add_convolution(*term, frozen, t, potential);
        }
        for_each(hamiltonian_->device(), hamiltonian_->grid().shape(),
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
    fft::LineGrid<Real>& lines = hamiltonian_->lines();
    const double rotation = hamiltonian_->model().rotation.at(t);
    for (const int axis : {0, 1}) {
        const double k = 2 * pi / hamiltonian_->grid().axes[axis].period();
        lines.run(axis, LeverPass<Real>{.field = lines.view(axis, state),
                                        .result = lines.view(axis, rotated_.data()),
                                        .lever = hamiltonian_->lever(axis, (axis == 0 ? -k : k) * rotation),
                                        .accumulate = axis == 1});
    }
    return rotated_.data();
}

template class PredictorCorrector<float>;
template class PredictorCorrector<double>;

}  // namespace undula::gpe
