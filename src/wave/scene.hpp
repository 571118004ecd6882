// What a kernel is given: a window's arrays, and the tables that go with them. NVRTC compiles this file too.
#pragma once

#include "fdtd/probe.hpp"
#include "wave/update.hpp"

namespace undula::wave {

using fdtd::Box;
using fdtd::Image;
using fdtd::Line;
using fdtd::Node;
using fdtd::Patch;
using fdtd::Planes;
using fdtd::Probe;
using fdtd::Range;

inline constexpr int max_profiles = 16;

/// All that the stencil needs.
template <class Real>
struct Medium {
    Line lines[3];
    int pitch = 1;       ///< From one row to the next.
    Real scale[3] = {};  ///< (dx/cell)^2.
    Planes<Real> u[2];   ///< Level n is in `u[n % 2]`.
    Planes<Real> k;      ///< (c dt/dx)^2, or nothing if that is `uniform_k` everywhere.
    Real uniform_k = 0;

    UNDULA_HD Index place_of(const Node& node) const { return node[1] * pitch + node[2]; }
    UNDULA_HD Real& at(Index level, const Node& node) const { return u[level & 1][node[0]][place_of(node)]; }
    UNDULA_HD Real k_at(const Node& node) const { return k.data ? k[node[0]][place_of(node)] : uniform_k; }

    UNDULA_HD Image image(int axis, Index place) const {
        return axis == 0 ? lines[0].stored(place) : lines[axis].fold(place);
    }

    /// The value at any place.
    UNDULA_HD Real anywhere(Index level, const Node& place) const {
        const Image x = image(0, place[0]);
        const Image y = image(1, place[1]);
        const Image z = image(2, place[2]);
        const Real value = at(level, {x.node, y.node, z.node});
        return x.negated ^ y.negated ^ z.negated ? -value : value;
    }
};

/// Its parts are the memories.
template <class Real>
struct Layer : Patch<Real> {
    const Real* coefficients = nullptr;  ///< Six rows, each with a value for every node along the axis.

    UNDULA_HD const Real& coefficient(int axis, const Node& node, int n) const {
        return coefficients[n * this->box[axis].size() + node[axis] - this->box[axis].begin];
    }
};

template <class Real>
struct Profile : Patch<Real> {
    int source = 0;
    bool hard = false;
};

/// What a point source does to one node.
struct Injection {
    Node node;
    double weight = 0;
    int source = 0;
    bool hard = false;

    UNDULA_HD bool precedes(const Node& other) const {
        if (node[0] != other[0]) return node[0] < other[0];
        return node[1] != other[1] ? node[1] < other[1] : node[2] < other[2];
    }
    UNDULA_HD bool is_at(const Node& other) const {
        return node[0] == other[0] && node[1] == other[1] && node[2] == other[2];
    }
};

/// A step is the stencil, then the layers by axis, then the profiles, then the injections, each in order.
template <class Real>
struct Scene : Medium<Real> {
    Layer<Real> layers[3][2];  ///< By memory axis and side. Some have an empty box.
    Profile<Real> profiles[max_profiles];
    int profile_count = 0;
    const Injection* injections = nullptr;  ///< In the order of their nodes.
    int injection_count = 0;
    const Probe* probes = nullptr;  ///< In the order of their anchors' planes.
    int probe_count = 0;

    Index first_level = 0;            ///< Of the two tables below.
    Index batch = 0;                  ///< The levels that they have room for.
    const double* signals = nullptr;  ///< For each source, its value in the step that leaves each level.
    double* samples = nullptr;        ///< For each level, the value at each receiver.

    UNDULA_HD Real signal(int source, Index level) const {
        return static_cast<Real>(signals[source * batch + level - first_level]);
    }
    UNDULA_HD double& sample(const Probe& probe, Index level) const {
        return samples[(level - first_level) * probe_count + probe.number];
    }

    /// The layer of this axis that holds a node, if one does.
    UNDULA_HD const Layer<Real>* layer_at(int axis, const Node& node) const {
        if (layers[axis][0].box.contains(node)) return &layers[axis][0];
        return layers[axis][1].box.contains(node) ? &layers[axis][1] : nullptr;
    }

    /// The first injection that is not before `node`.
    UNDULA_HD int injection_from(const Node& node) const {
        int low = 0;
        for (int high = injection_count; low < high;) {
            const int middle = low + (high - low) / 2;
            if (injections[middle].precedes(node)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /// Applies the injections at the node of injection `first`, from that one on.
    UNDULA_HD Real inject(Real next, Real k_here, int first, Index level) const {
        for (int n = first; n < injection_count && injections[n].is_at(injections[first].node); ++n) {
            const Injection& entry = injections[n];
            next =
                drive(next, k_here, entry.hard, static_cast<Real>(entry.weight), signal(entry.source, level));
        }
        return next;
    }

    UNDULA_HD Real drive_by(int profile, Real next, Real k_here, const Node& node, Index level) const {
        const Profile<Real>& source = profiles[profile];
        return drive(next, k_here, source.hard, source.at(node), signal(source.source, level));
    }

    /// Adds to a node that the stencil has just taken on from `level`.
    UNDULA_HD void apply_profile(int profile, const Node& node, Index level) const {
        Real& next = this->at(level + 1, node);
        next = drive_by(profile, next, this->k_at(node), node, level);
    }
};

}  // namespace undula::wave
