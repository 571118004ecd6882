// Finds vortices by the winding of the phase, where there is enough density for the phase to mean something.
#pragma once

#include <complex>
#include <vector>

#include "core/grid.hpp"
#include "core/team.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// `rows` are this rank's share of a periodic plane that is indexed [x, y]. The first rank gets the vortices.
/// Their component is left at 0.
std::vector<Vortex> find_vortices(std::vector<std::complex<double>> rows, const Axis& x, const Axis& y,
                                  const Team& team);

}  // namespace undula::gpe
