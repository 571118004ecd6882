// What the GPU's steps are built for, and what they are given. NVRTC compiles this file too.
#pragma once

#include "maxwell/scene.hpp"

namespace undula::maxwell {

inline constexpr int warp = 32;
/// In a block of the kernels that have one for each item.
inline constexpr int item_threads = 256;

struct Build {
    int rank = 1;
    bool varies[3] = {};  ///< The gain of E, that of H, and what E keeps.
    bool layers = false;
    int poles = 0;

    // The nodes of a plane that a marching block updates, with a thread for each.
    int rows = 1;
    int columns = warp;
    int blocks = 1;  ///< That must fit on a multiprocessor, which limits the registers.

    UNDULA_HD constexpr Build without_layers() const {
        Build build = *this;
        build.layers = false;
        return build;
    }

    UNDULA_HD constexpr int core() const { return rows * columns; }
    /// Further threads work out H in the row below the core, and a last warp in the column before it.
    UNDULA_HD constexpr int with_row() const { return core() + (rank == 3 ? columns : 0); }
    UNDULA_HD constexpr int threads() const { return with_row() + warp; }
    /// The values of one component that the threads pass around.
    UNDULA_HD constexpr int sheet() const { return (rank == 3 ? rows + 1 : 1) * (columns + 1); }
    UNDULA_HD constexpr int shared_values() const { return 2 * 3 * sheet(); }
};

template <class Real, int Poles = max_poles>
struct Pass {
    Range planes;
    Index chunk = 0;  ///< The planes of one marching block.
    Scene<Real, Poles> scene;
};

}  // namespace undula::maxwell
