// The index arithmetic of a grid that is swept plane by plane. NVRTC compiles this file too.
//
// In memory a grid always has three axes: planes (x), rows and columns. A plane is a node in 1D and one row
// in 2D, so the last axis of a 2D or 3D grid is the columns.
#pragma once

#include "core/portable.hpp"

namespace undula::fdtd {

UNDULA_HD constexpr int memory_axis(int rank, int axis) {
    return rank == 2 && axis == 1 ? 2 : axis;
}

UNDULA_HD constexpr bool has_memory_axis(int rank, int axis) {
    return axis == 0 || rank + axis > 3;
}

/// Beyond any node, with room to add to it.
inline constexpr Index far = Index{1} << 60;

/// From `begin` up to, but not including, `end`.
struct Range {
    Index begin = 0;
    Index end = 0;

    UNDULA_HD constexpr bool empty() const { return end <= begin; }
    UNDULA_HD constexpr Index size() const { return empty() ? 0 : end - begin; }
    UNDULA_HD constexpr bool contains(Index i) const { return begin <= i && i < end; }
    UNDULA_HD constexpr bool holds(const Range& other) const {
        return begin <= other.begin && other.end <= end;
    }
    UNDULA_HD constexpr Range widened(Index by) const { return {begin - by, end + by}; }
    UNDULA_HD constexpr Range operator+(Index shift) const { return {begin + shift, end + shift}; }
    UNDULA_HD constexpr Range operator&(const Range& other) const {
        return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
    }
};

struct Node {
    Index along[3] = {};

    UNDULA_HD constexpr Index operator[](int axis) const { return along[axis]; }
    UNDULA_HD constexpr Index& operator[](int axis) { return along[axis]; }
};

struct Box {
    Range along[3];

    UNDULA_HD static constexpr Box at(const Node& node) {
        return {{{node[0], node[0] + 1}, {node[1], node[1] + 1}, {node[2], node[2] + 1}}};
    }

    UNDULA_HD constexpr const Range& operator[](int axis) const { return along[axis]; }
    UNDULA_HD constexpr Range& operator[](int axis) { return along[axis]; }
    UNDULA_HD constexpr Box operator&(const Box& other) const {
        return {{along[0] & other[0], along[1] & other[1], along[2] & other[2]}};
    }
    UNDULA_HD constexpr Index plane_size() const { return along[1].size() * along[2].size(); }
    UNDULA_HD constexpr Index size() const { return along[0].size() * plane_size(); }
    UNDULA_HD constexpr bool contains(const Node& node) const {
        return along[0].contains(node[0]) && along[1].contains(node[1]) && along[2].contains(node[2]);
    }
    /// Where a node lies within its plane of the box.
    UNDULA_HD constexpr Index place_of(const Node& node) const {
        return (node[1] - along[1].begin) * along[2].size() + node[2] - along[2].begin;
    }
    /// Its node number `n`, in the order of memory.
    UNDULA_HD constexpr Node node_at(Index n) const {
        const auto area = static_cast<unsigned>(plane_size());
        const auto columns = static_cast<unsigned>(along[2].size());
        const Index plane =
            n >> 32 == 0 ? static_cast<unsigned>(n) / area : n / area;  // 64 bits divide slowly
        const auto place = static_cast<unsigned>(n - plane * area);
        return {along[0].begin + plane, along[1].begin + place / columns, along[2].begin + place % columns};
    }
};

/// How a field goes on beyond the last node of an axis.
enum class Wall : unsigned char { odd, even, periodic };

/// The node whose value appears at some place beyond the walls.
struct Image {
    Index node = 0;
    bool negated = false;
    bool reversed = false;  ///< Whether the axis runs backwards there.
};

/// The stored nodes of an axis. A periodic one leaves out the node that repeats the first.
struct Line {
    Index nodes = 1;
    Wall low = Wall::periodic;
    Wall high = Wall::periodic;

    UNDULA_HD constexpr bool periodic() const { return low == Wall::periodic; }
    UNDULA_HD constexpr Range all() const { return {0, nodes}; }

    UNDULA_HD constexpr Image fold(Index place) const {
        Image image{.node = place};
        while (!all().contains(image.node)) {
            const bool below = image.node < 0;
            if (periodic()) {
                image.node += below ? nodes : -nodes;
            } else {
                image.node = (below ? 0 : 2 * (nodes - 1)) - image.node;
                image.negated ^= (below ? low : high) == Wall::odd;
                image.reversed = !image.reversed;
            }
        }
        return image;
    }

    /// The plane to read for a place along x. A window holds periodic images as planes of their own.
    UNDULA_HD constexpr Image stored(Index place) const {
        return periodic() ? Image{.node = place} : fold(place);
    }

    /// Calls `use(nodes, shift)` for each stretch `nodes + shift` of `places` that lies within one period.
    template <class Use>
    UNDULA_HD void each_period(const Range& places, const Use& use) const {
        if (places.empty()) return;
        if (!periodic()) return use(places & all(), Index{0});
        for (Index shift = places.begin - fold(places.begin).node; shift < places.end; shift += nodes)
            use((places + -shift) & all(), shift);
    }
};

/// Some planes of an array, in a ring of `capacity` slots.
template <class T>
struct Planes {
    T* data = nullptr;
    Index capacity = 1;
    Index shift = 0;   ///< Takes the planes in use to within a turn or two of the slots.
    Index stride = 0;  ///< From one slot to the next.

    UNDULA_HD constexpr Index slot(Index plane) const {
        Index place = plane + shift;
        while (place >= capacity) place -= capacity;
        while (place < 0) place += capacity;
        return place;
    }
    UNDULA_HD constexpr T* operator[](Index plane) const { return data + slot(plane) * stride; }
    /// How many planes from this one on follow one another in memory.
    UNDULA_HD constexpr Index unbroken_from(Index plane) const { return capacity - slot(plane); }

    template <class U>
    UNDULA_HD Planes<U> as() const {
        return {reinterpret_cast<U*>(data), capacity, shift, stride * Index{sizeof(T)} / Index{sizeof(U)}};
    }
};

/// An array that covers only a box of the grid.
template <class Real>
struct Patch {
    Box box;
    Planes<Real> values;

    /// A plane of the box holds each of its `part`s in turn.
    UNDULA_HD Real& at(const Node& node, int part = 0) const {
        return values[node[0]][part * box.plane_size() + box.place_of(node)];
    }
};

}  // namespace undula::fdtd
