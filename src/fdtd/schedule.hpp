// How a grid is cut into tiles of planes, each of which visits the device for many steps.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fdtd/rule.hpp"

namespace undula::fdtd {

enum class Kind : std::uint8_t {
    plain,    ///< The whole grid stays on the device.
    pyramid,  ///< Tiles overlap, and shrink from both sides with each step (Yablokova et al.).
    skewed,   ///< Tiles slide down with each step, onto what the tile before has left. No work is repeated.
};

inline constexpr std::array<const char*, 3> kind_names = {"plain", "pyramid", "skewed"};

struct Schedule {
    Kind kind = Kind::plain;
    Index height = 1;        ///< Steps in a sweep over the grid, after which ranks exchange their halos.
    Index width = 1;         ///< Planes that a tile sends home.
    int depth = 1;           ///< Steps in one pass over the device's memory.
    bool has_spare = false;  ///< Whether the window has a spare bank.
    /// With 1 it has room for a further tile, which leaves, and is then replaced, while another is worked on.
    /// With 2 the tile that arrives follows the one that leaves piece by piece, so that both travel at once.
    int slack = 0;
};

struct Tile {
    Range span;   ///< The planes that it touches.
    Range load;   ///< Those of them that come from the host. The tile before has the rest.
    Range store;  ///< Those that it completes.
    Trapezoid work;
};

/// One journey of the window over the grid, which takes every plane from `level` through `steps` steps.
class Sweep {
public:
    Sweep(const Layout& layout, const Schedule& schedule, Index level, Index steps);

    /// The planes that are read. They include a halo at each end where the grid goes on.
    Range planes() const { return domain_.base; }
    Index tiles() const;
    Tile tile(Index n) const;
    /// A plain sweep in parts: a pyramid at each open end, which completes the `depth` planes there, and last
    /// the rest. It is one part if the planes are too few for that.
    std::vector<Trapezoid> edges_first(Index depth) const;

private:
    Schedule schedule_;
    Range own_;
    Index reach_;
    Index level_;
    Index steps_;
    Slant domain_;
};

/// The room on the device that a schedule needs.
struct WindowSize {
    int rings = 1;           ///< Pyramids take turns in several; other tiles share one.
    Index planes = 0;        ///< In each ring.
    Index spare_planes = 0;  ///< In the spare bank.
    Index piece = 0;         ///< The planes in one copy.
    Range swept;             ///< The planes of the tallest sweep.
    bool is_periodic = false;

    WindowSize(const Layout& layout, const Schedule& schedule);

    /// The planes that this rank has of `array`, with the halos. Kernels may look at one even if it has none.
    Range planes_of(const PlaneArray& array) const {
        const Range present = is_periodic ? swept : swept & array.planes;
        return present.empty() ? Range{0, 1} + array.planes.begin : present;
    }
    double bytes(const Layout& layout) const;
    /// What the halos take on the host.
    double halo_bytes(const Layout& layout) const;
};

}  // namespace undula::fdtd
