// The room that a grid's arrays leave between rows and between planes. Lengths are in values.
#pragma once

#include "core/portable.hpp"

namespace undula::fdtd {

/// Rows begin where wide loads like them to, and have room for images between them, as far as that costs
/// under 7 %.
Index pitch_for(Index columns, int rank, int reach, Index value_bytes);

/// A CPU works on the same stretch of many planes at once. If their starts lie a round number of bytes apart,
/// those stretches share a few sets of each cache. This pads a plane, by at most 3 %, so as to spread them.
Index spread_plane(Index values, Index value_bytes);

}  // namespace undula::fdtd
