#include "gpe/hamiltonian.hpp"

#include <numbers>
#include <utility>

namespace undula::gpe {
namespace {

template <class Real>
Ramp<Real> coordinate(const Axis& axis, double factor) {
    return {.start = static_cast<Real>(factor * axis.lower),
            .slope = static_cast<Real>(factor * axis.spacing())};
}

}  // namespace

template <class Real>
Hamiltonian<Real>::Hamiltonian(const Device& device, const Grid& grid, Model model,
                               const Hamiltonian* earlier)
    : grid_(grid),
      model_(std::move(model)),
      lines_(device, grid.shape(), grid.rank),
      potential_(device, model_.potential, earlier ? &earlier->potential_ : nullptr),
      scratch_(device, grid.size()) {
    if (model_.has_long_range()) {
        lines_.template prepare<DensityPass<Real>>(0);
        lines_.template prepare<PotentialPass<Real>>(0);
    }
    if (model_.dipolar) convolutions_.push_back(make_convolution(lines_, grid, *model_.dipolar));
    if (model_.nonlocal) convolutions_.push_back(make_convolution(lines_, grid, *model_.nonlocal));
}

template <class Real>
LocalTerms<Real> Hamiltonian<Real>::local_terms(const Across<int>& roles, double t) const {
    const auto trap = [&](int a) {
        return coordinate<Real>(grid_.axes[a], model_.trap[a].at(t) / std::numbers::sqrt2);
    };
    return {.trap = {trap(roles.along), trap(roles.major), trap(roles.minor)},
            .contact = static_cast<Real>(model_.contact.at(t)),
            .lhy = static_cast<Real>(model_.lhy.at(t))};
}

template <class Real>
Lever<Real> Hamiltonian<Real>::lever(int axis, double factor) const {
    const Ramp<Real> arm = coordinate<Real>(grid_.axes[1 - axis], factor);
    if (fft::roles(grid_.rank, axis).major == 1 - axis) return {.by_major = arm};
    return {.by_major = {.start = arm.start}, .per_minor = arm.slope};
}

template <class Real>
const Real* Hamiltonian<Real>::add_convolution(Convolution<Real>& term, Complex<Real>* psi, double t,
                                               const Real* base) {
    lines_.run(0, DensityPass<Real>{.field = lines_.view(0, psi), .before = {}, .spectrum = term.spectrum()});
    term.convolve(t);
    lines_.run(0, PotentialPass<Real>{term.spectrum(), lines_.view(0, base), lines_.view(0, scratch())});
    return scratch();
}

template class Hamiltonian<float>;
template class Hamiltonian<double>;

}  // namespace undula::gpe
