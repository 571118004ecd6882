// Finds vortices by the winding of the phase, where there is enough density for the phase to mean something.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/grid.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// `plane` is indexed [x, y], and is periodic. The component is left at 0.
std::vector<Vortex> find_vortices(std::span<const std::complex<double>> plane, const Axis& x, const Axis& y);

}  // namespace undula::gpe
