#include "gpe/observer.hpp"

#include <algorithm>
#include <cmath>

#include "gpe/derivative_passes.hpp"
#include "gpe/integrals.hpp"

namespace undula::gpe {

template <class Real>
Observer<Real>::Observer(Hamiltonian<Real>& hamiltonian) : hamiltonian_(&hamiltonian) {
    for (int axis = 0; axis < hamiltonian.grid().rank; ++axis)
        hamiltonian.slabs().along(axis).template prepare<PowerPass<Real>>(axis);
}

template <class Real>
Measurement Observer<Real>::measure(const State<Real>& psi, double t) {
    const Grid& grid = hamiltonian_->grid();
    const Model& model = hamiltonian_->model();
    Measurement result;
    Observables& found = result.observables;
    EnergyParts& parts = found.parts;

    measure_density(psi, t, result);
    for (int j = 0; j < psi.count(); ++j) {
        const bool is_attracted = measure_component(psi, j, t, found) < 0;
        for (int axis = 0; axis < grid.rank; ++axis) {
            const double tail = measure_modes(psi, j, axis, found);
            result.tail[axis] += tail / found.mass;
            if (is_attracted) result.attracted_tail = std::max(result.attracted_tail, tail / found.masses[j]);
        }
    }
    if (model.rotates()) parts.rotation = -model.rotation.at(t) * found.lz;

    const auto energy_of = [&](typename Hamiltonian<Real>::Terms term) {
        const Real* const phi =
            hamiltonian_->convolve(term, hamiltonian_->density(psi.components()), t, hamiltonian_->scratch());
        return grid.cell_volume() * psi.reduce(WeightedMass<Real>{psi.components(), phi})[0] / 2;
    };
    if (model.dipolar) parts.dipolar = energy_of(hamiltonian_->convolutions().first(1));
    if (model.nonlocal) parts.nonlocal = energy_of(hamiltonian_->convolutions().last(1));

    const double pairwise = parts.contact + parts.dipolar + parts.nonlocal;
    found.energy = parts.kinetic + parts.potential + pairwise + parts.lhy + parts.rotation + parts.coupling;
    found.mu = (found.energy + pairwise + 1.5 * parts.lhy) / found.mass;
    return result;
}

template <class Real>
double Observer<Real>::measure_component(const State<Real>& psi, int component, double t,
                                         Observables& found) {
    using Energies = ComponentEnergies<Real>;
    const auto sums =
        psi.reduce(Energies{.psi = psi[component],
                            .potential = hamiltonian_->mean_field(psi.components(), component, t, nullptr),
                            .coupling = hamiltonian_->coupling(component, t)});
    const double cell = psi.grid().cell_volume();
    found.masses.push_back(psi.count() == 1 ? found.mass : cell * sums[Energies::mass]);
    found.parts.potential += cell * sums[Energies::external];
    found.parts.contact += cell * sums[Energies::contact] / 2;
    found.parts.coupling += cell * sums[Energies::coupled];
    return cell * sums[Energies::contact] / 2;
}

template <class Real>
void Observer<Real>::measure_density(const State<Real>& psi, double t, Measurement& result) {
    const Grid& grid = hamiltonian_->grid();
    const Model& model = hamiltonian_->model();
    const auto [nx, ny, nz] = grid.shape();
    const auto sums = psi.reduce(
        DensityMoments<Real>{.state = psi.components(),
                             .with_lhy = !model.lhy.is_zero(),
                             .points = {static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)}});
    const double cell = grid.cell_volume();
    Observables& found = result.observables;
    found.mass = cell * sums[moment::mass];
    found.peak_density = sums[moment::peak];
    found.parts.lhy = cell * sums[moment::lhy] * model.lhy.at(t) * 2 / 5;

    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        const double mean = sums[moment::first + a] / sums[moment::mass];
        const double variance = std::max(sums[moment::second + a] / sums[moment::mass] - mean * mean, 0.0);
        found.center.push_back((axis.lower + axis.upper) / 2 + axis.spacing() * mean);
        found.width.push_back(axis.spacing() * std::sqrt(variance));
        found.rms.push_back(std::hypot(found.center[a], found.width[a]));
        result.edge[a] = sums[moment::edge + a] / sums[moment::peak];
    }
}

template <class Real>
double Observer<Real>::measure_modes(const State<Real>& psi, int component, int axis, Observables& found) {
    using Moments = ModeMoments<Real>;
    const Grid& grid = hamiltonian_->grid();
    fft::LineGrid<Real>& lines = hamiltonian_->slabs().along(axis);
    const auto length = static_cast<int>(grid.axes[axis].points);
    const Axis& other = grid.axes[axis == 0 ? 1 : 0];

    lines.run(axis, PowerPass<Real>{lines.view(axis, hamiltonian_->slabs().for_reading(axis, psi[component])),
                                    lines.view(axis, hamiltonian_->scratch())});
    const auto sums = parallel::reduce(psi.device(), lines.box(),
                                       Moments{.power = hamiltonian_->scratch(),
                                               .axis = axis,
                                               .length = length,
                                               .arm = {other.lower, other.spacing()}});

    const double k = 2 * pi / grid.axes[axis].period();
    const double weight = grid.cell_volume() / length;  // by Parseval's theorem
    found.parts.kinetic +=
        hamiltonian_->model().components[component].kinetic * k * k * weight * sums[Moments::square];
    if (axis < 2) found.lz += (axis == 0 ? -k : k) * weight * sums[Moments::lever];  // Lz = x ky - y kx
    return weight * sums[Moments::tail];
}

template <class Real>
void Observer<Real>::differentiate(Complex<Real>* field, int axis, int order) {
    const auto lowest_k = static_cast<Real>(2 * pi / hamiltonian_->grid().axes[axis].period());
    hamiltonian_->slabs().run(axis, field, [&](const auto& view) {
        return DerivativePass<Real>{.field = view, .lowest_k = lowest_k, .order = order};
    });
}

template <class Real>
double Observer<Real>::integrate(const State<Real>& psi, const Sampler<Real>& integrand, double t) {
    hamiltonian_->density(psi.components());
    integrand.sample(t, hamiltonian_->scratch());
    return psi.grid().cell_volume() * psi.reduce(Sum<Real>{hamiltonian_->scratch()})[0];
}

template class Observer<float>;
template class Observer<double>;

}  // namespace undula::gpe
