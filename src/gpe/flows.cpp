#include "gpe/flows.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "gpe/damping_passes.hpp"
#include "gpe/pointwise.hpp"
#include "undula/error.hpp"

namespace undula::gpe {

template <class Real>
Flows<Real>::Flows(Hamiltonian<Real>& hamiltonian) : hamiltonian_(&hamiltonian) {
    for (int axis = 0; axis < hamiltonian.grid().rank; ++axis) {
        if (hamiltonian.model().damping > 0) {
            lines(axis).template prepare<DampedDriftPass<Real>>(axis);
        } else {
            lines(axis).template prepare<DriftPass<Real>>(axis);
        }
    }
}

template <class Real>
Drift<Real> Flows<Real>::drift(int axis, double spread, double shear, int component) const {
    const double k = 2 * pi / hamiltonian_->grid().axes[axis].period();
    const double kinetic = hamiltonian_->model().components[component].kinetic;
    return {.active = true,
            .curvature = static_cast<Real>(-kinetic * spread * k * k / pi),
            .shear = hamiltonian_->lever(axis, -shear * k / pi)};
}

template <class Real>
Drift<Real> Flows<Real>::drift(const std::optional<AxisFlow>& flow, int component) const {
    return flow ? drift(flow->axis, flow->spread.real(), flow->shear.real(), component) : Drift<Real>{};
}

template <class Real>
Kick<Real> Flows<Real>::kick(const Pass& pass) const {
    if (!pass.kick) return {};
    return {.active = true,
            .rate = static_cast<Real>(-pass.kick->duration / pi),
            .local =
                hamiltonian_->local_terms(fft::roles(hamiltonian_->grid().rank, pass.axis), pass.kick->time)};
}

template <class Real>
Decay<Real> Flows<Real>::decay(const Pass& pass, Side side) {
    if (!pass.kick) return {};
    const double duration = pass.kick->duration;
    const Parameter& loss = hamiltonian_->model().loss;
    if (loss.at(pass.kick->time) < 0)
        throw RunError(fmt::format("{}: the value at t = {:g} is negative", loss.label(), pass.kick->time));
    Decay<Real> result{.loss = static_cast<Real>(loss.at(pass.kick->time) * duration)};
    if (!hamiltonian_->model().absorber) return result;

    const fft::LineGrid<Real>& grid = hamiltonian_->lines(side);
    if (!absorbed_.contains(side)) absorbed_.emplace(side, Absorbed{.share = {grid.device(), grid.size()}});
    Absorbed& absorbed = absorbed_.at(side);
    if (std::exchange(absorbed.duration, duration) != duration)
        for_each(grid.device(), grid.shape(),
                 AbsorbedShare<Real>{hamiltonian_->absorber(side), duration / 2, absorbed.share.data()});
    result.absorbed = grid.template view<const Real>(pass.axis, absorbed.share.data());
    return result;
}

template <class Real>
Launch Flows<Real>::drift_all(const AxisFlow& flow, const Components<Real>& from,
                              const Components<Real>& to) const {
    const int axis = flow.axis;
    std::vector<Launch> launches(from.count);
    for (int j = 0; j < from.count; ++j) {
        const DriftPass<Real> pass{.from = lines(axis).template view<const Complex<Real>>(axis, from[j]),
                                   .to = lines(axis).view(axis, to[j]),
                                   .drift = drift(flow, j)};
        launches[j] =
            hamiltonian_->model().damping > 0
                ? launch(axis,
                         DampedDriftPass<Real>{pass, drift(axis, flow.spread.imag(), flow.shear.imag(), j)})
                : launch(axis, pass);
    }
    return [launches](const auto& planes) {
        for (const Launch& each : launches) each(planes);
    };
}

template class Flows<float>;
template class Flows<double>;

}  // namespace undula::gpe
