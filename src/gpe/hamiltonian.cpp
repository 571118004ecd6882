#include "gpe/hamiltonian.hpp"

#include <cmath>
#include <functional>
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
      start_(t),
      slabs_(device, grid.shape(), grid.rank, turned_cut(grid, model_), model_.count()),
      home_samples_(sample(Side::home, earlier ? &earlier->home_samples_ : nullptr)),
      scratch_(device, slabs_.room()) {
    if (model_.has_long_range()) {
        slabs_.along(0).template prepare<SourcePass<Real>>(0);
        slabs_.along(0).template prepare<PotentialPass<Real>>(0);
    }
    if (model_.dipolar) convolutions_.push_back(make_convolution(slabs_, grid, *model_.dipolar));
    if (model_.nonlocal) convolutions_.push_back(make_convolution(slabs_, grid, *model_.nonlocal));
}

template <class Real>
auto Hamiltonian<Real>::sample(Side side, const Samples* earlier) -> Samples {
    const IndexBox& box = lines(side).box();
    Samples found{
        .potentials = {},
        .absorber = {device(), model_.absorber, box, start_, earlier ? &earlier->absorber : nullptr}};
    for (int j = 0; j < model_.count(); ++j)
        found.potentials.emplace_back(device(),
                                      shares_potential(model_, j) ? nullptr : model_.components[j].potential,
                                      box, start_, earlier ? &earlier->potentials[j] : nullptr);
    return found;
}

template <class Real>
auto Hamiltonian<Real>::samples(Side side) -> Samples& {
    if (side == Side::home || !slabs_.is_shared()) return home_samples_;
    if (!turned_samples_) turned_samples_ = sample(side, nullptr);
    return *turned_samples_;
}

template <class Real>
const Real* Hamiltonian<Real>::potential(double t, int component, Side side) {
    return samples(side).potentials[shares_potential(model_, component) ? 0 : component].at(t);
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
    const auto pass = [&](int axis, const LineView<const Complex<Real>>& field,
                          const LineView<Complex<Real>>& result) {
        const double k = 2 * pi / grid_.axes[axis].period();
        return LinearPass<Real>{.field = field,
                                .result = result,
                                .curvature = static_cast<Real>(kinetic * k * k),
                                .lever = lever(axis, (axis == 0 ? k : -k) * rotation),
                                .accumulate = axis > 0};
    };
    slabs_.run(0, from, to, std::bind_front(pass, 0));
    if (grid_.rank == 1) return;
    fft::LineGrid<Real>& home = lines();
    home.by_planes([&](const std::optional<fft::Planes>& planes) {
        for (int axis = 1; axis < (kinetic == 0 ? 2 : grid_.rank); ++axis)
            home.run(axis, pass(axis, home.view(axis, from), home.view(axis, to)), planes);
    });
}

template <class Real>
const Real* Hamiltonian<Real>::density(const Components<Real>& state, Side side) {
    for_each(device(), lines(side).shape(), TotalDensity<Real>{state, scratch()});
    return scratch();
}

template <class Real>
const Real* Hamiltonian<Real>::convolve(Terms terms, const Real* source, double t, Real* sum,
                                        const Real* base, Side side) {
    fft::LineGrid<Real>& along_x = slabs_.along(0);
    if (!terms.empty() && &along_x != &lines(side)) {
        Real* const turned = reinterpret_cast<Real*>(slabs_.spare());  // a complex field has room for two
        Real* const turned_base = base ? turned + along_x.size() : nullptr;
        slabs_.transposer().turn(source, turned);
        if (base) slabs_.transposer().turn(base, turned_base);
        slabs_.transposer().turn_back(convolve(terms, turned, t, turned, turned_base, Side::turned), sum);
        return sum;
    }
    for (const auto& term : terms)
        along_x.run(0, SourcePass<Real>{along_x.view(0, source), term->spectrum()});
    for (const auto& term : terms) {
        term->convolve(t);
        along_x.run(0, PotentialPass<Real>{term->spectrum(), along_x.view(0, base), along_x.view(0, sum)});
        base = sum;
    }
    return base;
}

template <class Real>
const Real* Hamiltonian<Real>::long_range(const Components<Real>& state, double t, const Real* base,
                                          Side side) {
    return convolutions_.empty() ? base
                                 : convolve(convolutions_, density(state, side), t, scratch(), base, side);
}

template class Hamiltonian<float>;
template class Hamiltonian<double>;

}  // namespace undula::gpe
