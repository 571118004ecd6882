#include "gpe/hamiltonian.hpp"

#include <cmath>
#include <utility>

#include "gpe/derivative_passes.hpp"
#include "gpe/pointwise.hpp"

namespace undula::gpe {
namespace {

template <class Real>
Ramp<Real> coordinate(const Axis& axis, double factor) {
    return {.start = static_cast<Real>(factor * axis.lower),
            .slope = static_cast<Real>(factor * axis.spacing())};
}

bool shares_potential(const Model& model, int component) {
    return component > 0 && model.components[component].potential == model.components[0].potential;
}

}  // namespace

template <class Real>
Hamiltonian<Real>::Hamiltonian(const Device& device, const Grid& grid, Model model, double t,
                               const Hamiltonian* earlier)
    : grid_(grid),
      model_(std::move(model)),
      lines_(device, grid.shape(), grid.rank),
      absorber_(device, model_.absorber, t, earlier ? &earlier->absorber_ : nullptr),
      scratch_(device, grid.size()) {
    for (int j = 0; j < model_.count(); ++j)
        potentials_.emplace_back(device,
                                 shares_potential(model_, j) ? nullptr : model_.components[j].potential, t,
                                 earlier ? &earlier->potentials_[j] : nullptr);
    if (model_.has_long_range()) {
        lines_.template prepare<SourcePass<Real>>(0);
        lines_.template prepare<PotentialPass<Real>>(0);
    }
    if (model_.dipolar) convolutions_.push_back(make_convolution(lines_, grid, *model_.dipolar));
    if (model_.nonlocal) convolutions_.push_back(make_convolution(lines_, grid, *model_.nonlocal));
}

template <class Real>
const Real* Hamiltonian<Real>::potential(double t, int component) {
    return potentials_[shares_potential(model_, component) ? 0 : component].at(t);
}

template <class Real>
Ramp<Real> Hamiltonian<Real>::trap(int component, int axis, double t) const {
    return coordinate<Real>(grid_.axes[axis],
                            model_.trap[axis].at(t) * std::sqrt(model_.components[component].inertia / 2));
}

template <class Real>
LocalTerms<Real> Hamiltonian<Real>::local_terms(const Across<int>& roles, double t) const {
    return {.trap = {trap(0, roles.along, t), trap(0, roles.major, t), trap(0, roles.minor, t)},
            .contact = static_cast<Real>(model_.contact[0][0].at(t)),
            .lhy = static_cast<Real>(model_.lhy.at(t))};
}

template <class Real>
MeanField<Real> Hamiltonian<Real>::mean_field(const Components<Real>& state, int component, double t,
                                              const Real* long_range) {
    MeanField<Real> field{.state = state,
                          .trap = {trap(component, 0, t), trap(component, 1, t), trap(component, 2, t)},
                          .potential = potential(t, component),
                          .long_range = long_range,
                          .contact = {},
                          .lhy = static_cast<Real>(model_.lhy.at(t))};
    for (int k = 0; k < model_.count(); ++k)
        field.contact[k] = static_cast<Real>(model_.contact[component][k].at(t));
    return field;
}

template <class Real>
CouplingRow<Real> Hamiltonian<Real>::coupling(int component, double t) const {
    return model_.coupling ? coupling_row<Real>(model_.coupling->at(t)[component]) : CouplingRow<Real>{};
}

template <class Real>
Lever<Real> Hamiltonian<Real>::lever(int axis, double factor) const {
    if (axis == 2 || factor == 0) return {};
    const Ramp<Real> arm = coordinate<Real>(grid_.axes[1 - axis], factor);
    if (fft::roles(grid_.rank, axis).major == 1 - axis) return {.by_major = arm};
    return {.by_major = {.start = arm.start}, .per_minor = arm.slope};
}

template <class Real>
void Hamiltonian<Real>::apply_linear(const Complex<Real>* from, Complex<Real>* to, double kinetic,
                                     double rotation) {
    const auto run = [&](int axis, const std::optional<fft::Planes>& planes) {
        const double k = 2 * pi / grid_.axes[axis].period();
        lines_.run(axis,
                   LinearPass<Real>{.field = lines_.view(axis, from),
                                    .result = lines_.view(axis, to),
                                    .curvature = static_cast<Real>(kinetic * k * k),
                                    .lever = lever(axis, (axis == 0 ? k : -k) * rotation),
                                    .accumulate = axis > 0},
                   planes);
    };
    run(0, {});
    if (grid_.rank == 1) return;
    lines_.by_planes([&](const std::optional<fft::Planes>& planes) {
        for (int axis = 1; axis < (kinetic == 0 ? 2 : grid_.rank); ++axis) run(axis, planes);
    });
}

template <class Real>
const Real* Hamiltonian<Real>::density(const Components<Real>& state) {
    for_each(device(), grid_.shape(), TotalDensity<Real>{state, scratch()});
    return scratch();
}

template <class Real>
const Real* Hamiltonian<Real>::convolve(Terms terms, const Real* source, double t, Real* sum,
                                        const Real* base) {
    for (const auto& term : terms) lines_.run(0, SourcePass<Real>{lines_.view(0, source), term->spectrum()});
    for (const auto& term : terms) {
        term->convolve(t);
        lines_.run(0, PotentialPass<Real>{term->spectrum(), lines_.view(0, base), lines_.view(0, sum)});
        base = sum;
    }
    return base;
}

template <class Real>
const Real* Hamiltonian<Real>::long_range(const Components<Real>& state, double t, const Real* base) {
    return convolutions_.empty() ? base : convolve(convolutions_, density(state), t, scratch(), base);
}

template class Hamiltonian<float>;
template class Hamiltonian<double>;

}  // namespace undula::gpe
