// All that a schedule knows of an update rule.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "fdtd/planes.hpp"

namespace undula::fdtd {

struct PlaneArray {
    Range planes;  ///< Those that it exists on: all of them, if x is periodic.
    Index plane_bytes = 0;
    bool is_state = false;  ///< Otherwise steps only read it.
    /// Where a plane is padded: its rows, the bytes of each that count, and those from one to the next.
    Index rows = 1;
    Index row_bytes = plane_bytes;
    Index pitch_bytes = plane_bytes;
};

struct Layout {
    Line line;      ///< Along x.
    int reach = 1;  ///< The planes on each side that a step reads.
    std::vector<PlaneArray> arrays;

    Range share{0, far};  ///< The planes that are this rank's, if others have some.

    Range own() const { return share & line.all(); }
    bool is_shared() const { return own().size() < line.nodes; }
    /// Whether the grid goes on beyond this rank's planes, at their low (0) or high (1) end.
    bool is_open(int side) const {
        return line.periodic() || (side == 0 ? own().begin > 0 : own().end < line.nodes);
    }

    /// Of this rank's planes. Sizes are doubles, because an absurd case can overflow 64 bits.
    double bytes() const {
        double sum = 0;
        for (const PlaneArray& array : arrays)
            sum +=
                static_cast<double>((array.planes & share).size()) * static_cast<double>(array.plane_bytes);
        return sum;
    }
};

/// The places in `items`, which are in the order of `plane_of`, of those on some planes.
template <class Item, class PlaneOf>
Range places_of(const std::vector<Item>& items, const Range& planes, const PlaneOf& plane_of) {
    const auto from = [&](Index plane) {
        return std::ranges::lower_bound(items, plane, {}, plane_of) - items.begin();
    };
    return {from(planes.begin), from(planes.end)};
}

/// A view of each of a layout's arrays.
using Bank = std::vector<Planes<std::byte>>;

/// The planes that are on the device.
struct Window {
    Bank main;
    /// For kernels that take several steps, and so cannot work in place: a second copy of each state array,
    /// and the others as in `main`. What a rule leaves there stays for the next tile.
    Bank spare;
};

/// A range whose ends move by some planes with each step.
struct Slant {
    Range base;
    Index begin_slope = 0;
    Index end_slope = 0;

    Range after(Index steps) const {
        return {base.begin + steps * begin_slope, base.end + steps * end_slope};
    }
    /// For a staggered step, whose first half reads the plane above and whose second half the one below: the
    /// planes of the first half. An end that moves up needs the plane below it, or finds that done.
    Range leading(Index steps) const {
        const Range range = after(steps);
        return {range.begin - (begin_slope > 0 ? 1 : 0), range.end - (end_slope > 0 ? 1 : 0)};
    }
};

/// The work of one visit to a tile: `steps` steps from `level`.
struct Trapezoid {
    Index level = 0;
    Index steps = 0;
    Slant tile;
    Slant domain;

    /// The planes that step `s` (1 to `steps`) updates. On a periodic axis they may lie beyond the ends.
    Range planes(Index s) const { return tile.after(s) & domain.after(s); }
    /// Those of its first half, if it is staggered.
    Range leading_planes(Index s) const { return tile.leading(s) & domain.leading(s); }
};

class Rule {
public:
    virtual ~Rule() = default;

    /// Takes the steps, or queues them, and leaves the result in `window.main`. Pyramids update some planes
    /// more than once, so whatever else a step writes must bear being written again.
    virtual void advance(const Window& window, const Trapezoid& work) = 0;
};

}  // namespace undula::fdtd
