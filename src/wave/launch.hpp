// What the GPU's kernels are built for, and what they are given. NVRTC compiles this file too.
#pragma once

#include "wave/layer.hpp"

namespace undula::wave {

inline constexpr int warp = 32;

/// Where a plane of a march lies in each array.
struct Stop {
    Index u;
    Index k;
    Index out;
    bool negated;
};

/// The constants of the kernel that applies the stencil to whole planes.
struct Tiling {
    int rank = 1;
    int reach = 1;
    bool variable = false;  ///< Whether the speed is.
    int depth = 1;          ///< Steps in a pass. With 1 it works in place; in 1D it may take fewer.
    int columns = 1;        ///< Nodes that a thread holds side by side along the last axis.
    int rows = 1;           ///< And along the rows, in 3D.
    int lanes = warp;       ///< Threads side by side along the last axis.
    int teams = 1;          ///< And along the rows.
    int blocks = 1;         ///< That must fit on a multiprocessor, which limits the registers.

    UNDULA_HD constexpr int threads() const { return lanes * teams; }
    UNDULA_HD constexpr int halo() const { return depth * reach; }
    /// A block updates a core, and enough around it for the core to come out right.
    UNDULA_HD constexpr int column_halo() const { return ceil_div(halo(), columns) * columns; }
    UNDULA_HD constexpr int row_halo() const { return rank == 3 ? halo() : 0; }
    UNDULA_HD constexpr int core_columns() const { return lanes * columns - 2 * column_halo(); }
    UNDULA_HD constexpr int core_rows() const { return teams * rows - 2 * row_halo(); }
    /// The rows of a thread that its neighbours read.
    UNDULA_HD constexpr int edge_rows() const { return rows < 2 * reach ? rows : 2 * reach; }
    /// The values of one level that a block passes around in shared memory.
    UNDULA_HD constexpr int sheet() const { return (teams * edge_rows() + 2 * reach) * lanes * columns; }
    /// Blocks that march further drift apart in x, and no longer find each other's edges in the cache.
    UNDULA_HD constexpr int longest_march() const { return rank == 3 ? 48 : 256; }
    UNDULA_HD constexpr int shared_values() const {
        return rank == 1 ? lanes * (columns + 1) + 4 * reach * (lanes + 2)
                         : (rank == 3 ? 2 * depth * sheet() : 0);
    }
    UNDULA_HD constexpr int shared_bytes(int value_bytes) const {
        return shared_values() * value_bytes +
               (rank == 1 ? 0 : (longest_march() + 2 * halo()) * int{sizeof(Stop)});
    }
};

template <class Real>
struct StencilPass {
    Medium<Real> from;
    Planes<Real> to[2];
    Index level = 0;
    int steps = 1;
    Range planes;
    Index chunk = 0;  ///< The planes of one block.
    unsigned blocks = 0;
    /// Every other pass runs backwards, and so begins with what the last has left in the cache.
    bool backwards = false;

    UNDULA_HD unsigned block(unsigned launched) const { return backwards ? blocks - 1 - launched : launched; }
};

/// The constants of the kernel that takes a pass again, with everything in it, for a few small boxes.
struct Bricking {
    int rank = 1;
    int reach = 1;
    int depth = 1;
    bool layers = false;
    int core[3] = {1, 1, 1};

    UNDULA_HD constexpr int halo(int axis) const {
        return fdtd::has_memory_axis(rank, axis) ? depth * reach : 0;
    }
    UNDULA_HD constexpr int extent(int axis) const { return core[axis] + 2 * halo(axis); }
    UNDULA_HD constexpr int size() const { return extent(0) * extent(1) * extent(2); }
    UNDULA_HD constexpr int cells_per_thread() const { return ceil_div(size(), rank == 2 ? 1024 : 512); }
    UNDULA_HD constexpr int threads() const { return ceil_div(size(), cells_per_thread() * warp) * warp; }
};

struct Brick {
    Node corner;
    int first_probe = 0;  ///< In `BrickPass::probes`.
    int probe_count = 0;
};

template <class Real>
struct BrickPass {
    Scene<Real> from;
    Planes<Real> to[2];
    Planes<Real> memories_to[3][2];
    Index level = 0;
    int steps = 1;
    Range planes;
    Index shift = 0;  ///< From a brick's planes to the window's, on a periodic axis.
    const Brick* bricks = nullptr;
    const int* probes = nullptr;  ///< Places in `Scene::probes`, brick by brick.
};

inline constexpr int patch_threads = 256;

/// The layers of one axis in a single step. A block takes a tile of one plane on one side, or a group of
/// small planes.
template <class Real>
struct LayerPass {
    LayerStep<Real> sides[2];
    int axis = 0;
    unsigned group_size = 1;
    unsigned groups = 0;  ///< On the side that has more.
    unsigned tiles = 0;   ///< In a plane.
};

/// One profile in a single step.
template <class Real>
struct ProfilePass {
    Scene<Real> scene;
    Index level = 0;
    int profile = 0;
    Box box;
};

inline constexpr int point_threads = 128;

/// The point sources and receivers of a single step.
template <class Real>
struct PointPass {
    Scene<Real> scene;
    Index level = 0;
    Index shift = 0;
    Range injections;
    Range probes;

    /// Each probe has a thread for every tap along x.
    UNDULA_HD Index probe_blocks() const {
        return ceil_div<Index>(probes.size() * 2 * fdtd::max_reach, point_threads);
    }
};

}  // namespace undula::wave
