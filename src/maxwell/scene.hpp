// What a kernel is given: a window's arrays, and the numbers that go with them. NVRTC compiles this file too.
//
// Walls need no code of their own. A component whose last node lies outside the box is 0 there, and stays so;
// all that is beyond a wall reads as 0; and `scale_at` weighs the differences there.
#pragma once

#include "fdtd/planes.hpp"
#include "maxwell/update.hpp"

namespace undula::maxwell {

using fdtd::Box;
using fdtd::Line;
using fdtd::memory_axis;
using fdtd::Node;
using fdtd::Patch;
using fdtd::Planes;
using fdtd::Range;

inline constexpr int max_poles = 64;

/// Arrays that cover the grid, and go round one ring together.
template <class Real, int Count>
struct Bundle {
    Real* arrays[Count] = {};
    Planes<Real> ring;

    UNDULA_HD Index offset(Index plane) const { return ring.slot(plane) * ring.stride; }
};

/// The six components.
template <class Real>
using Fields = Bundle<Real, 6>;

/// The gains of the six components, and then what the electric ones keep. A uniform one has no array.
template <class Real>
struct Medium : Bundle<Real, 9> {
    Real uniform[3] = {};

    UNDULA_HD Real at(int n, Index plane, Index place) const {
        return this->arrays[n] ? this->arrays[n][this->offset(plane) + place] : uniform[n / 3];
    }
};

/// Its parts are the memories: two for each kind.
template <class Real>
struct Layer : Patch<Real> {
    Planes<Real> next;
    Index part = 0;  ///< The nodes of its box in a plane.
    int cells = 0;
    /// For each kind, a row of keeps and one of gains, with a value for every cell.
    const Real* coefficients = nullptr;

    UNDULA_HD const Real* keeps(Kind kind) const { return coefficients + 2 * kind * cells; }
    UNDULA_HD const Real* gains(Kind kind) const { return keeps(kind) + cells; }
};

/// Its parts are three currents and, if it has them, three charges.
template <class Real>
struct Pole : Patch<Real> {
    Planes<Real> next;
    Planes<Real> strengths;  ///< Three parts.
    Oscillator<Real> oscillator;
};

/// A step reads `from` and the patches' values, and writes `to` and their `next`, which may be the same.
///
/// The poles come last. So a kernel can declare only as many as it has, and be given the start of the host's.
template <class Real, int Poles = max_poles>
struct Scene {
    Line lines[3];
    Box inner;           ///< The places that are on no wall and in no layer.
    int pitch = 1;       ///< From one row to the next.
    Real scale[3] = {};  ///< dx over the cell, by memory axis.
    Fields<Real> from;
    Fields<Real> to;
    Medium<Real> medium;
    Layer<Real> layers[3][2];  ///< By memory axis and side. Some have an empty box.
    int pole_count = 0;
    Pole<Real> poles[Poles > 0 ? Poles : 1];

    /// Whether a kind's difference along a memory axis, at a node, reaches beyond a wall.
    UNDULA_HD bool looks_out(Kind kind, int axis, Index node) const {
        return !lines[axis].periodic() && node == (kind == magnetic ? lines[axis].nodes - 1 : 0);
    }

    /// A conducting wall freezes E. At a rigid one, the image of H doubles the difference.
    UNDULA_HD Real scale_at(Kind kind, int axis, Index node) const {
        const Line& line = lines[axis];
        if (line.periodic() || (node != line.nodes - 1 && (kind == magnetic || node != 0)))
            return scale[axis];
        return kind == electric && (node == 0 ? line.low : line.high) == fdtd::Wall::even ? 2 * scale[axis]
                                                                                          : 0;
    }

    /// The side whose layer holds a node of a memory axis, or -1.
    UNDULA_HD int side_at(int axis, Index node) const {
        return layers[axis][0].box[axis].contains(node) ? 0
                                                        : (layers[axis][1].box[axis].contains(node) ? 1 : -1);
    }
};

}  // namespace undula::maxwell
