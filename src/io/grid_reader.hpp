#pragma once

#include "core/grid.hpp"
#include "io/setting.hpp"

namespace undula::io {

struct AxisKind {
    Index most_points = 0;
    bool closed = false;  ///< Whether the upper end of the box is a node.
};

/// The keys `points` and `box` of `section`.
Grid read_grid(const Setting& section, const AxisKind& kind);

}  // namespace undula::io
