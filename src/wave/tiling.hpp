// The shapes in which each device takes a scheme's steps, and what they cost.
#pragma once

#include "device/gpu.hpp"
#include "fdtd/cache_tiles.hpp"
#include "wave/launch.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

fdtd::CacheTiling cache_tiling_for(const Scheme& scheme);

/// For one step a pass or, if `deep`, for as many as pay. That may be one, too.
Tiling tiling_for(const Scheme& scheme, const gpu::Card& card, bool deep);
Bricking bricking_for(const Scheme& scheme, const Tiling& tiling);

fdtd::Gear gpu_gear(const Scheme& scheme, const gpu::Card& card, const Tiling& tiling, Index bricks);

}  // namespace undula::wave
