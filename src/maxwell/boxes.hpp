// Reads the parts of a case that take up a box: plane waves and fluxes. Both throw InputError.
#pragma once

#include "maxwell/problem.hpp"

namespace undula::maxwell {

/// For the problem's last source, whose `[[source]]` is `entry`. It settles that source's component.
PlaneWave read_plane_wave(const io::Setting& entry, Problem& problem);

std::vector<Flux> read_fluxes(const io::Setting& entries, const Problem& problem);

}  // namespace undula::maxwell
