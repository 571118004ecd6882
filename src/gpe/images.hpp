// What is seen of a state: the fields of a frame, and the vortices.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "gpe/state.hpp"
#include "io/frames.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// Gives the first rank the values in a slab, whose offset counts on from one component to the next.
using Image = std::function<std::vector<std::complex<double>>(const Slab&)>;

io::FieldLayout layout_of(FrameField field, const Grid& grid, int components, const Units& units);

/// As it would be on `grid`. It may read from `psi`, which must stay as it is meanwhile.
template <class Real>
Image image_of(const State<Real>& psi, FrameField field, const Grid& grid, const Listener& listener);

template <class Real>
std::vector<Vortex> vortices_of(const State<Real>& psi);

}  // namespace undula::gpe
