// The search for a ground state: from each start, on coarser grids first.
#pragma once

#include "gpe/hamiltonian.hpp"
#include "gpe/measurement.hpp"
#include "gpe/state.hpp"

namespace undula::gpe {

/// Leaves the chosen state in `psi`, which is also the first start. The model is taken at time `t`.
/// A search that goes on from a bookmark must be given the `psi` that it began with.
Relaxation relax(Hamiltonian<double>& hamiltonian, State<double>& psi, double t, const Search& search,
                 const io::Bookmark& bookmark);

}  // namespace undula::gpe
