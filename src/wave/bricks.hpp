#pragma once

#include <optional>
#include <vector>

#include "wave/launch.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

/// The boxes in which a pass of several steps is more than the stencil.
struct Bricks {
    Bricking shape;
    std::vector<Brick> list;  ///< In the order of their planes.
    std::vector<int> probes;  ///< Places in the scheme's probes, brick by brick.
};

/// Nothing if there would be so many that single steps are surely faster.
std::optional<Bricks> find_bricks(const Scheme& scheme, const Bricking& shape);

}  // namespace undula::wave
