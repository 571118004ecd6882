#include "gpe/damper.hpp"

#include <algorithm>
#include <cmath>

#include "gpe/damping.hpp"

namespace undula::gpe {

template <class Real>
Damper<Real>::Damper(Flows<Real>& flows)
    : flows_(&flows), hamiltonian_(&flows.hamiltonian()), midpoint_(hamiltonian_->new_state()) {}

template <class Real>
void Damper<Real>::advance(State<Real>& psi, const Pass& pass) {
    const PotentialFlow& kick = *pass.kick;
    const std::complex<double> duration = std::complex(1.0, -hamiltonian_->model().damping) * kick.duration;
    restore_masses(psi);
    decay(psi, pass, true);
    mix(psi, kick);
    flow(psi, psi, midpoint_, kick.time, duration / 2.0);
    flow(psi, midpoint_, psi, kick.time, duration);
    mix(psi, kick);
    decay(psi, pass, false);
}

template <class Real>
void Damper<Real>::restore_masses(State<Real>& psi, const std::vector<double>& found) const {
    const Model& model = hamiltonian_->model();
    const std::vector<double> kept = kept_masses(model, found);
    for (int j = 0; j < psi.count(); ++j) {
        const int group = model.coupling ? 0 : j;
        if (masses_[group] == 0) continue;
        const double logarithm = std::log(masses_[group] / kept[group]) / 2;
        psi.scale(j, std::exp(std::complex(logarithm, logarithm / model.damping)));
    }
}

template <class Real>
void Damper<Real>::decay(State<Real>& psi, const Pass& pass, bool is_leading) {
    if (!hamiltonian_->model().loses_mass()) return;
    Decay<Real> flow = flows_->decay(pass, Side::home);
    if (flow.absorbed.data) flow.absorbed.data += psi.home().offset;  // points know it by their offsets
    psi.for_each(PointDecay<Real>{psi.components(), flow, is_leading});
    begin(psi);
}

template <class Real>
void Damper<Real>::mix(State<Real>& psi, const PotentialFlow& kick) const {
    const Model& model = hamiltonian_->model();
    if (!model.coupling) return;
    const auto matrix =
        model.coupling->flow(kick.time, std::complex(1.0, -model.damping) * (kick.duration / 2));
    PointMixing<Real> mixing{.state = psi.components(), .rows = {}};
    std::ranges::transform(matrix, mixing.rows, coupling_row<Real>);
    psi.for_each(mixing);
    restore_masses(psi);
}

template <class Real>
void Damper<Real>::flow(const State<Real>& from, const State<Real>& frozen, State<Real>& to, double t,
                        std::complex<double> duration) {
    const Real* const long_range = hamiltonian_->long_range(frozen.components(), t);
    std::vector<double> found(to.count());
    for (int j = 0; j < to.count(); ++j) {
        const DampedKick<Real> kick{
            .potential = hamiltonian_->mean_field(frozen.components(), j, t, long_range),
            .duration = rounded<Real>(duration),
            .from = from[j],
            .to = to[j]};
        found[j] = to.grid().cell_volume() * to.reduce(kick)[0];
    }
    restore_masses(to, found);
}

template class Damper<float>;
template class Damper<double>;

}  // namespace undula::gpe
