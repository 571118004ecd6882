// The transform C(k) of the Coulomb kernel 1/(4 pi r), of which the dipolar kernel is a second derivative.
#pragma once

#include <array>

#include "device/buffer.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

/// Whether the space is open along each axis, rather than periodic.
using Padding = std::array<bool, 3>;

/// The modes at which a dipolar convolution needs C.
struct CoulombModes {
    CoulombModes(const Grid& of, DipolarBoundary kind);

    /// Every x mode, and those along y and z from 0 up.
    Shape table_shape() const { return {length[0], length[1] / 2 + 1, length[2] / 2 + 1}; }
    std::vector<double> wave_numbers(int axis) const;

    Grid grid;
    DipolarBoundary boundary;
    Padding padded;
    double x_shift;                ///< Along x, a twist takes the place of padding.
    std::array<int, 3> length{};   ///< With the padding.
    std::array<double, 3> step{};  ///< Between wave numbers.
};

/// For this rank's share of the x modes.
template <class Real>
Buffer<Real> tabulate_coulomb(const Device& device, const CoulombModes& modes);

}  // namespace undula::gpe
