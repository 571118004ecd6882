// A model on a device: what stepping, relaxing and measuring share.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "device/device_field.hpp"
#include "fft/slab_grid.hpp"
#include "gpe/convolution.hpp"
#include "gpe/mean_field.hpp"
#include "gpe/model.hpp"
#include "gpe/passes.hpp"
#include "gpe/state.hpp"

namespace undula::gpe {

using fft::Side;

template <class Real>
CouplingRow<Real> coupling_row(const std::array<std::complex<double>, max_components>& entries) {
    CouplingRow<Real> row{.active = true};
    std::ranges::transform(entries, row.entries, rounded<Real>);
    return row;
}

template <class Real>
class Hamiltonian {
public:
    using Terms = std::span<const std::unique_ptr<Convolution<Real>>>;

    /// Throws InputError if a field is not finite at time `t`. One that it shares with `earlier` is not read
    /// again.
    Hamiltonian(const Device& device, const Grid& grid, Model model, double t = 0,
                const Hamiltonian* earlier = nullptr);
    Hamiltonian(const Hamiltonian&) = delete;  // the convolutions point at `slabs`
    Hamiltonian& operator=(const Hamiltonian&) = delete;

    const Device& device() const { return slabs_.home().device(); }
    const Grid& grid() const { return grid_; }
    const Model& model() const { return model_; }
    fft::SlabGrid<Real>& slabs() { return slabs_; }
    /// Fields are at home unless a side is named.
    fft::LineGrid<Real>& lines(Side side = Side::home) { return slabs_.lines(side); }

    State<Real> new_state() const { return {device(), grid_, model_.count()}; }
    /// A real field on either side, for anyone's passing use.
    Real* scratch() const { return scratch_.data(); }

    /// The user's fields, or null.
    const Real* potential(double t, int component = 0, Side side = Side::home);
    const Real* absorber(Side side) { return samples(side).absorber.at(0); }
    /// The first component's, with the trap's axes in the order of `roles`.
    LocalTerms<Real> local_terms(const Across<int>& roles, double t) const;
    MeanField<Real> mean_field(const Components<Real>& state, int component, double t,
                               const Real* long_range);
    CouplingRow<Real> coupling(int component, double t) const;
    /// `factor` times the other coordinate in the plane of rotation, for lines along x or y.
    Lever<Real> lever(int axis, double factor) const;
    /// -kinetic Lap - rotation Lz.
    void apply_linear(const Complex<Real>* from, Complex<Real>* to, double kinetic, double rotation);

    /// Those that the model has: the dipolar one first.
    Terms convolutions() const { return convolutions_; }
    /// The total, in the scratch field.
    const Real* density(const Components<Real>& state, Side side = Side::home);
    /// Puts `base` (which may be null) plus the convolutions of `source` into `sum`, which may be the source.
    /// Returns the sum, or without terms `base`.
    const Real* convolve(Terms terms, const Real* source, double t, Real* sum, const Real* base = nullptr,
                         Side side = Side::home);
    /// `base` plus Phi, in the scratch field if the model has long-range terms.
    const Real* long_range(const Components<Real>& state, double t, const Real* base = nullptr,
                           Side side = Side::home);

private:
    struct Samples {
        std::vector<DeviceField<Real>> potentials;  ///< Null where a component has the first one's.
        DeviceField<Real> absorber;
    };

    Samples sample(Side side, const Samples* earlier);
    /// Only kicks need the turned ones, which are made when first asked for.
    Samples& samples(Side side);
    Ramp<Real> trap(int component, int axis, double t) const;

    Grid grid_;
    Model model_;
    /// The host samples the fields at this time alone, for it may round otherwise than a GPU.
    double start_;
    fft::SlabGrid<Real> slabs_;
    Samples home_samples_;
    std::optional<Samples> turned_samples_;
    Buffer<Real> scratch_;
    std::vector<std::unique_ptr<Convolution<Real>>> convolutions_;
};

}  // namespace undula::gpe
