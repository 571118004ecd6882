// Reuse in time on a CPU: a tile's steps, in pieces that stay in a core's cache.
//
// The planes, and one axis across them, are each cut into stretches that shrink with every step, and the gaps
// between, which grow. Pieces of one kind are independent, so threads share them out; none repeats any work,
// and all is done in place. Within a piece, a front moves along x with each step trailing the one before.
//
// Neighbouring pieces touch in their first step. So a step must not write the level that it reads beside a
// node: the rule keeps two. Or else it is staggered, as in `Slant::leading`, and the pieces leave a node's
// gap.
#pragma once

#include <array>
#include <functional>

#include "fdtd/rule.hpp"

namespace undula::fdtd {

struct CacheTiling {
    std::array<Line, 3> lines;
    int reach = 1;
    bool is_staggered = false;  ///< Whether a step has two halves. Its reach is then 1.
    int depth = 1;              ///< Steps that a piece takes.
    Index thickness = 1;        ///< Planes by which the front moves.
    int across = 1;             ///< The other axis that is cut.
    Index width = 1;            ///< The nodes of a piece along it.

    /// A tiling for a grid whose steps go through `node_bytes` at each node.
    static CacheTiling suiting(const std::array<Line, 3>& lines, int reach, Index node_bytes);
};

/// The nodes of a box, which are to leave a level.
struct Move {
    Index level = 0;
    bool is_leading = false;  ///< Whether it is the first half of a staggered step.
    Box box;
    Index shift = 0;  ///< The window has them so many planes further on, a whole number of periods.
    int worker = 0;
};

/// Numbers too small to be normal are flushed to 0 meanwhile.
using MakeMove = std::function<void(const Move&)>;

void advance_in_cache(const CacheTiling& tiling, const Trapezoid& work, int threads, const MakeMove& step);

}  // namespace undula::fdtd
