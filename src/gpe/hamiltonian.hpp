// A model on a device: what stepping and measuring share.
#pragma once

#include <memory>
#include <vector>

#include "device/device_field.hpp"
#include "fft/line_grid.hpp"
#include "gpe/convolution.hpp"
#include "gpe/model.hpp"
#include "gpe/passes.hpp"

namespace undula::gpe {

template <class Real>
class Hamiltonian {
public:
    /// Throws InputError if the potential or the nonlocal kernel is not finite. A potential that it shares
    /// with `earlier` is not read again.
    Hamiltonian(const Device& device, const Grid& grid, Model model, const Hamiltonian* earlier = nullptr);
    Hamiltonian(const Hamiltonian&) = delete;  // the convolutions point at `lines`
    Hamiltonian& operator=(const Hamiltonian&) = delete;

    const Device& device() const { return lines_.device(); }
    const Grid& grid() const { return grid_; }
    const Model& model() const { return model_; }
    fft::LineGrid<Real>& lines() { return lines_; }

    /// A real field for anyone's passing use.
    Real* scratch() const { return scratch_.data(); }
    /// The user's potential, or null.
    const Real* potential(double t) { return potential_.at(t); }
    /// With the trap's axes in the order of `roles`.
    LocalTerms<Real> local_terms(const Across<int>& roles, double t) const;
    /// `factor` times the other coordinate in the plane of rotation, for lines along x or y.
    Lever<Real> lever(int axis, double factor) const;

    /// Those that the model has: the dipolar one first.
    const std::vector<std::unique_ptr<Convolution<Real>>>& convolutions() const { return convolutions_; }
    /// `base` (which may be null) plus a convolution of the density, in the scratch field.
    const Real* add_convolution(Convolution<Real>& term, Complex<Real>* psi, double t, const Real* base);

private:
    Grid grid_;
    Model model_;
    fft::LineGrid<Real> lines_;
    DeviceField<Real> potential_;
    Buffer<Real> scratch_;
    std::vector<std::unique_ptr<Convolution<Real>>> convolutions_;
};

}  // namespace undula::gpe
