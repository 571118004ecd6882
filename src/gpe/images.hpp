// What is seen of a state: the fields of a frame.
#pragma once

#include <functional>

#include "gpe/state.hpp"
#include "io/frames.hpp"

namespace undula::gpe {

/// Gives the first rank the values in a slab, whose offset counts on from one component to the next.
/// With one rank, any thread may call it.
using Image = std::function<io::Numbers(const Slab&)>;

io::FieldLayout layout_of(FrameField field, const Grid& grid, int components, const Units& units);

/// As it would be on `grid`. It may read from `psi`, which must stay as it is meanwhile.
template <class Real>
Image image_of(const State<Real>& psi, FrameField field, const Grid& grid, const Listener& listener);

}  // namespace undula::gpe
