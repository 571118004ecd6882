#include "gpe/observer.hpp"

#include <algorithm>
#include <cmath>

#include "gpe/derivative_passes.hpp"
#include "gpe/integrals.hpp"

namespace undula::gpe {

template <class Real>
Observer<Real>::Observer(Hamiltonian<Real>& hamiltonian) : hamiltonian_(&hamiltonian) {
    for (int axis = 0; axis < hamiltonian.grid().rank; ++axis)
        hamiltonian.lines().template prepare<PowerPass<Real>>(axis);
}

template <class Real>
Measurement Observer<Real>::measure(Complex<Real>* psi, double t) {
    const Model& model = hamiltonian_->model();
    Measurement result;
    Observables& found = result.observables;
    EnergyParts& parts = found.parts;

    measure_density(psi, t, result);
    for (int axis = 0; axis < hamiltonian_->grid().rank; ++axis) measure_modes(psi, axis, result);
    if (model.rotates()) parts.rotation = -model.rotation.at(t) * found.lz;

    const auto& terms = hamiltonian_->convolutions();
    const auto energy_of = [&](Convolution<Real>& term) {
        return integral(psi, hamiltonian_->add_convolution(term, psi, t, nullptr)) / 2;
    };
    if (model.dipolar) parts.dipolar = energy_of(*terms.front());
    if (model.nonlocal) parts.nonlocal = energy_of(*terms.back());

    const double pairwise = parts.contact + parts.dipolar + parts.nonlocal;
    found.energy = parts.kinetic + parts.potential + pairwise + parts.lhy + parts.rotation;
    found.mu = (found.energy + pairwise + 1.5 * parts.lhy) / found.mass;
    return result;
}

template <class Real>
void Observer<Real>::measure_density(const Complex<Real>* psi, double t, Measurement& result) {
    const Grid& grid = hamiltonian_->grid();
    const Model& model = hamiltonian_->model();
    const auto [nx, ny, nz] = grid.shape();
    const auto sums = reduce(
        hamiltonian_->device(), grid.shape(),
        DensityMoments<Real>{.psi = psi,
                             .potential = hamiltonian_->potential(t),
                             .with_lhy = !model.lhy.is_zero(),
                             .points = {static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)}});
    const double cell = grid.cell_volume();
    Observables& found = result.observables;
    found.mass = cell * sums[moment::mass];
    found.peak_density = sums[moment::peak];
    found.parts.potential = cell * sums[moment::potential];
    found.parts.contact = cell * sums[moment::contact] * model.contact.at(t) / 2;
    found.parts.lhy = cell * sums[moment::lhy] * model.lhy.at(t) * 2 / 5;

    for (int a = 0; a < grid.rank; ++a) {
        const Axis& axis = grid.axes[a];
        const double mean = sums[moment::first + a] / sums[moment::mass];
        const double variance = std::max(sums[moment::second + a] / sums[moment::mass] - mean * mean, 0.0);
        found.center.push_back((axis.lower + axis.upper) / 2 + axis.spacing() * mean);
        found.width.push_back(axis.spacing() * std::sqrt(variance));
        found.rms.push_back(std::hypot(found.center[a], found.width[a]));
        found.parts.potential += found.mass * std::pow(model.trap[a].at(t) * found.rms[a], 2) / 2;
        result.edge[a] = sums[moment::edge + a] / sums[moment::peak];
    }
}

template <class Real>
void Observer<Real>::measure_modes(const Complex<Real>* psi, int axis, Measurement& result) {
    using Moments = ModeMoments<Real>;
    const Grid& grid = hamiltonian_->grid();
    fft::LineGrid<Real>& lines = hamiltonian_->lines();
    const auto length = static_cast<int>(grid.axes[axis].points);
    const Axis& other = grid.axes[axis == 0 ? 1 : 0];

    lines.run(axis, PowerPass<Real>{lines.view(axis, psi), lines.view(axis, hamiltonian_->scratch())});
    const auto sums = reduce(hamiltonian_->device(), grid.shape(),
                             Moments{.power = hamiltonian_->scratch(),
                                     .axis = axis,
                                     .length = length,
                                     .arm = {other.lower, other.spacing()}});

    const double k = 2 * pi / grid.axes[axis].period();
    const double weight = grid.cell_volume() / length;  // by Parseval's theorem
    Observables& found = result.observables;
    found.parts.kinetic += hamiltonian_->model().kinetic * k * k * weight * sums[Moments::square];
    if (axis < 2) found.lz += (axis == 0 ? -k : k) * weight * sums[Moments::lever];  // Lz = x ky - y kx
    result.tail[axis] = weight * sums[Moments::tail] / found.mass;
}

template <class Real>
void Observer<Real>::differentiate(Complex<Real>* field, int axis, int order) {
    fft::LineGrid<Real>& lines = hamiltonian_->lines();
    lines.run(axis, DerivativePass<Real>{
                        .field = lines.view(axis, field),
                        .lowest_k = static_cast<Real>(2 * pi / hamiltonian_->grid().axes[axis].period()),
                        .order = order});
}

template <class Real>
double Observer<Real>::mass(const Complex<Real>* psi) const {
    return integral(psi, nullptr);
}

template <class Real>
double Observer<Real>::integral(const Complex<Real>* psi, const Real* weight) const {
    const Grid& grid = hamiltonian_->grid();
    return grid.cell_volume() *
           reduce(hamiltonian_->device(), grid.shape(), WeightedMass<Real>{psi, weight})[0];
}

template class Observer<float>;
template class Observer<double>;

}  // namespace undula::gpe
