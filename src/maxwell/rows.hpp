// The CPU's loop along a row, in vectors.
#pragma once

#include <algorithm>
#include <span>

#include "fdtd/cover.hpp"
#include "maxwell/scene.hpp"

namespace undula::maxwell {

/// Of the three components: a row for each, or one number for all.
template <class Real>
struct Coefficients {
    const Real* rows[3] = {};
    Real uniform = 0;

    template <class V>
    UNDULA_HD V at(int c, Index n) const {
        return rows[0] ? load_lanes<V>(rows[c] + n) : broadcast<V>(uniform);
    }
};

/// The part of a patch that a run passes through.
template <class Real>
struct Strand {
    Real* values = nullptr;
    Index first = 0;  ///< The run's node that they begin at.
    Index part = 0;
    /// From one node to the next. Only in 1D is it more, and the nodes are then taken singly.
    Index step = 1;

    UNDULA_HD Real* at(Index n, int which) const { return values + (n - first) * step + which * part; }
};

/// How a run's nodes take their differences along one axis.
template <class Real>
struct Slope {
    Index beside = 0;  ///< From a node to its neighbour.
    Real weight = 1;   ///< Of the neighbour: 0 if that lies beyond a wall.
    Real scale = 0;
    Strand<Real> memories;  ///< With no values outside the layers.
    const Real* keeps = nullptr;
    const Real* gains = nullptr;
};

template <class Real>
struct Polarising {
    Strand<Real> state;
    Strand<Real> strengths;
    Oscillator<Real> oscillator;
};

/// Nodes along the last axis, as one half of a step sees them. They count from the start of their plane.
template <class Real, int Rank>
struct Run {
    Real* field[3] = {};
    const Real* other[3] = {};
    Coefficients<Real> gain;
    Coefficients<Real> keep;
    Slope<Real> slopes[Rank];
    std::span<const Polarising<Real>> poles;

    UNDULA_HD bool has_patches() const {
        bool has_any = !poles.empty();
        UNDULA_UNROLL
        for (int a = 0; a < Rank; ++a) has_any |= slopes[a].memories.values != nullptr;
        return has_any;
    }
};

template <class V>
UNDULA_HD void absorb_at(const Slope<RealOf<V>>& slope, int a, bool is_along, Index n,
                         const Pair<V>& differences, Triple<V>& curl) {
    const Strand<RealOf<V>>& memories = slope.memories;
    const Index depth = n - memories.first;
    const V keep = is_along ? load_lanes<V>(slope.keeps + depth) : broadcast<V>(*slope.keeps);
    const V gain = is_along ? load_lanes<V>(slope.gains + depth) : broadcast<V>(*slope.gains);
    Pair<V> memory{{load_lanes<V>(memories.at(n, 0)), load_lanes<V>(memories.at(n, 1))}};
    absorb(curl, a, keep, gain, differences, memory);
    for (int m = 0; m < 2; ++m) store_lanes(memories.at(n, m), memory[m]);
}

template <class V>
UNDULA_HD void polarise_at(const Polarising<RealOf<V>>& pole, Index n, const Triple<V>& e, Triple<V>& curl) {
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) {
        V current = load_lanes<V>(pole.state.at(n, c));
        pole.oscillator.drive(current, load_lanes<V>(pole.strengths.at(n, c)), e[c]);
        if (pole.oscillator.has_charge()) {
            V charge = load_lanes<V>(pole.state.at(n, 3 + c));
            pole.oscillator.restore(current, charge);
            store_lanes(pole.state.at(n, 3 + c), charge);
        }
        store_lanes(pole.state.at(n, c), current);
        curl[c] -= current;
    }
}

/// As many nodes from `n` on as V has lanes.
template <class V, Kind K, bool HasPatches, int Rank>
UNDULA_HD void update_at(const Run<RealOf<V>, Rank>& run, Index n) {
    Triple<V> field;
    Triple<V> other;
    Triple<V> curl;
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) {
        field[c] = load_lanes<V>(run.field[c] + n);
        other[c] = load_lanes<V>(run.other[c] + n);
    }
    UNDULA_UNROLL
    for (int a = 0; a < Rank; ++a) {
        const Slope<RealOf<V>>& slope = run.slopes[a];
        Pair<V> differences;
        UNDULA_UNROLL
        for (int m = 0; m < 2; ++m) {
            const V own = other[across(a, m)];
            const V beside = load_lanes<V>(run.other[across(a, m)] + n + slope.beside);
            differences[m] = K == magnetic ? beside - own : fused(broadcast<V>(-slope.weight), beside, own);
        }
        add_to_curl(curl, a, broadcast<V>(slope.scale), differences);
        if (HasPatches && slope.memories.values) absorb_at(slope, a, a == Rank - 1, n, differences, curl);
    }
    if constexpr (HasPatches && K == electric) {
        for (const auto& pole : run.poles) polarise_at(pole, n, field, curl);
    }
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) {
        const V gain = run.gain.template at<V>(c, n);
        field[c] = K == magnetic ? next_magnetic(field[c], gain, curl[c])
                                 : next_electric(field[c], run.keep.template at<V>(c, n), gain, curl[c]);
    }
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) store_lanes(run.field[c] + n, field[c]);
}

/// The whole vectors of a long run begin at a multiple of their length, so as to span no two cache lines.
template <class V, Kind K, int Rank>
UNDULA_HD void update_run(const Run<RealOf<V>, Rank>& run, const Range& nodes) {
    constexpr Index lanes = Lanes<V>::count;
    const Index aligned = nodes.size() < 8 * lanes ? nodes.begin : ceil_div(nodes.begin, lanes) * lanes;
    Index n = aligned;
    if (!run.has_patches()) {
        for (; n + lanes <= nodes.end; n += lanes) update_at<V, K, false>(run, n);
    }
    for (const Range& rest : {Range{n, nodes.end}, Range{nodes.begin, aligned}})
        fdtd::cover<V>(rest.begin, rest.end,
                       [&]<class W>(Index first) { update_at<W, K, true>(run, first); });
}

}  // namespace undula::maxwell
