// The CPU's loop along a row, in vectors.
#pragma once

#include "fdtd/cover.hpp"
#include "maxwell/scene.hpp"

namespace undula::maxwell {

/// A row of values, or one vector that serves for all of it.
template <class Real>
struct Stream {
    const Real* values = nullptr;
    Index mask = 0;

    template <class V>
    UNDULA_HD V at(Index n) const {
        return load_lanes<V>(values + (n & mask));
    }
};

/// The part of a patch that a run passes through.
template <class Real>
struct Strand {
    Real* values = nullptr;
    Index first = 0;  ///< The run's node that they begin at.
    Index part = 0;
    Index step =
        1;  ///< From one node to the next. Only in 1D is it more, and the nodes are then taken singly.

    UNDULA_HD Real* at(Index n, int which) const { return values + (n - first) * step + which * part; }
};

/// Nodes along the last axis, as one half of a step sees them. Arrays are by x, y and z.
template <class Real>
struct Run {
    int rank = 1;
    Real* field[3] = {};
    const Real* other[3] = {};
    const Real* beside[3][2] =
        {};  ///< The other field's components across each axis, a node further along it.
    Real scale[3] = {};
    Stream<Real> gain[3];
    Stream<Real> keep[3];
};

/// What only some runs have.
template <class Real>
struct Extras {
    struct Absorbing {
        Strand<Real> memories;  ///< With no values outside the layers.
        const Real* keeps = nullptr;
        const Real* gains = nullptr;
    };
    struct Polarising {
        Strand<Real> state;
        Strand<Real> strengths;
        Oscillator<Real> oscillator;
    };

    Absorbing layers[3];
    int pole_count = 0;
    Polarising poles[max_poles];

    bool is_empty() const {
        return pole_count == 0 && !layers[0].memories.values && !layers[1].memories.values &&
               !layers[2].memories.values;
    }
};

template <class V>
UNDULA_HD void absorb_at(const typename Extras<RealOf<V>>::Absorbing& layer, int a, bool is_along, Index n,
                         const Pair<V>& differences, Triple<V>& curl) {
    const Strand<RealOf<V>>& memories = layer.memories;
    const auto coefficient = [&](const RealOf<V>* row) {
        return is_along ? load_lanes<V>(row + n - memories.first) : broadcast<V>(*row);
    };
    Pair<V> memory{{load_lanes<V>(memories.at(n, 0)), load_lanes<V>(memories.at(n, 1))}};
    absorb(curl, a, coefficient(layer.keeps), coefficient(layer.gains), differences, memory);
    for (int m = 0; m < 2; ++m) store_lanes(memories.at(n, m), memory[m]);
}

template <class V>
UNDULA_HD void polarise_at(const typename Extras<RealOf<V>>::Polarising& pole, Index n, const Triple<V>& e,
                           Triple<V>& curl) {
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
template <class V, Kind K, bool HasExtras>
UNDULA_HD void update_at(const Run<RealOf<V>>& run, const Extras<RealOf<V>>& extras, Index n) {
    Triple<V> field;
    Triple<V> other;
    Triple<V> curl;
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) {
        field[c] = load_lanes<V>(run.field[c] + n);
        other[c] = load_lanes<V>(run.other[c] + n);
    }
    UNDULA_UNROLL
    for (int a = 0; a < 3; ++a) {
        if (a > 0 && a >= run.rank) continue;
        Pair<V> differences;
        for (int m = 0; m < 2; ++m) {
            const V beside = load_lanes<V>(run.beside[a][m] + n);
            differences[m] = K == magnetic ? beside - other[across(a, m)] : other[across(a, m)] - beside;
        }
        add_to_curl(curl, a, broadcast<V>(run.scale[a]), differences);
        if (HasExtras && extras.layers[a].memories.values)
            absorb_at(extras.layers[a], a, a == run.rank - 1, n, differences, curl);
    }
    if constexpr (HasExtras && K == electric) {
        for (int pole = 0; pole < extras.pole_count; ++pole) polarise_at(extras.poles[pole], n, field, curl);
    }
    UNDULA_UNROLL
    for (int c = 0; c < 3; ++c) {
        const V gain = run.gain[c].template at<V>(n);
        store_lanes(run.field[c] + n,
                    K == magnetic ? next_magnetic(field[c], gain, curl[c])
                                  : next_electric(field[c], run.keep[c].template at<V>(n), gain, curl[c]));
    }
}

template <class V, Kind K>
UNDULA_HD void update_run(const Run<RealOf<V>>& shared, const Extras<RealOf<V>>& extras, const Range& nodes) {
    Index n = nodes.begin;
    if (nodes.size() >= Lanes<V>::count && extras.is_empty()) {
        const Run<RealOf<V>> run = shared;  // which no store can touch
        for (; n + Lanes<V>::count <= nodes.end; n += Lanes<V>::count) update_at<V, K, false>(run, extras, n);
    }
    fdtd::cover<V>(n, nodes.end, [&]<class W>(Index first) { update_at<W, K, true>(shared, extras, first); });
}

}  // namespace undula::maxwell
