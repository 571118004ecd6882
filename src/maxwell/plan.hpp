// The shapes in which each device takes a scheme's steps.
#pragma once

#include "fdtd/cache_tiles.hpp"
#include "maxwell/launch.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

fdtd::CacheTiling cache_tiling_for(const Scheme& scheme);

Build build_for(const Scheme& scheme);
Index blocks_in_plane(const Scheme& scheme, const Build& build);

}  // namespace undula::maxwell
