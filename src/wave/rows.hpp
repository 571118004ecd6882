// The CPU's loops along a row, in vectors.
#pragma once

#include <cstdint>

#include "fdtd/cover.hpp"
#include "wave/scene.hpp"

namespace undula::wave {

using fdtd::cover;

/// Consecutive nodes along the last axis, and what is beside them.
template <class Real>
struct Run {
    Index count = 0;
    const Real* current = nullptr;  ///< It can be read for a reach beyond both ends.
    /// The same stretch of the planes, and of the rows, from a reach below to a reach above.
    const Real* beside[2][2 * fdtd::max_reach + 1] = {};
    Real* next = nullptr;  ///< On entry, the older level.
    const Real* k = nullptr;
    Index k_mask = 0;  ///< All ones, or 0 where `k` is one vector that serves for all.
    Real scale[3] = {};
};

template <class V, int Rank, int Reach>
UNDULA_HD V tap_of(const Run<RealOf<V>>& run, Index n, int axis, int m) {
    return load_lanes<V>(Rank == 1 || axis == 2 ? run.current + n + m : run.beside[axis][Reach + m] + n);
}

template <class V, int Rank, int Reach>
UNDULA_HD void apply_stencil(const Run<RealOf<V>> run) {
    constexpr Index lanes = Lanes<V>::count;
    const auto updated = [&]<class W>(Index n) {
        return leapfrog<Rank, Reach>(
            load_lanes<W>(run.current + n), load_lanes<W>(run.next + n),
            load_lanes<W>(run.k + (n & run.k_mask)), run.scale,
            [&](int axis, int m) { return tap_of<W, Rank, Reach>(run, n, axis, m); });
    };
    if (run.count < lanes) {
        for (Index n = 0; n < run.count; ++n) run.next[n] = updated.template operator()<RealOf<V>>(n);
        return;
    }
    // The vectors at the ends may overlap the aligned ones between, so they are worked out first, while the
    // older level is still there.
    const V first = updated.template operator()<V>(0);
    const V last = updated.template operator()<V>(run.count - lanes);
    const auto misalignment =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(run.next) % sizeof(V) / sizeof(RealOf<V>));
    for (Index n = lanes - misalignment; n + lanes < run.count; n += lanes) {
        // Among so many streams, the hardware loses track of those that come from memory.
        if constexpr (Rank == 3 && Reach > 1) {
            constexpr Index ahead = 2048 / sizeof(RealOf<V>);
            __builtin_prefetch(run.beside[0][2 * Reach] + n + ahead, 0, 2);
            __builtin_prefetch(run.next + n + ahead, 0, 2);
            __builtin_prefetch(run.k + ((n + ahead) & run.k_mask), 0, 2);
        }
        store_lanes(run.next + n, updated.template operator()<V>(n));
    }
    store_lanes(run.next, first);
    store_lanes(run.next + run.count - lanes, last);
}

/// A stretch of a run that lies in a layer.
template <class Real>
struct Absorbing {
    Range nodes;  ///< Within the run.
    int axis = 0;
    Real* memories = nullptr;  ///< Of the first node.
    Index memory_stride = 0;
    const Real* coefficients = nullptr;
    Index coefficient_stride = 0;
};

/// `Along` if the layer's axis is the run's own, so that the coefficients change from node to node.
template <class V, int Reach, bool Along>
void apply_layer(const Run<RealOf<V>>& run, const Absorbing<RealOf<V>>& layer) {
    const auto absorb_at = [&]<class W>(Index i) {
        const Index n = layer.nodes.begin + i;
        W memory[memory_count];
        for (int m = 0; m < memory_count; ++m)
            memory[m] = load_lanes<W>(layer.memories + m * layer.memory_stride + i);
        const auto coefficient = [&](int m) {
            const RealOf<V>* const first = layer.coefficients + m * layer.coefficient_stride;
            return Along ? load_lanes<W>(first + i) : broadcast<W>(*first);
        };
        const auto tap = [&](int m) {
            return load_lanes<W>(Along ? run.current + n + m : run.beside[layer.axis][Reach + m] + n);
        };
        store_lanes(run.next + n,
                    absorb<Reach>(load_lanes<W>(run.next + n), load_lanes<W>(run.k + (n & run.k_mask)),
                                  run.scale[layer.axis], memory, coefficient, tap));
        for (int m = 0; m < memory_count; ++m)
            store_lanes(layer.memories + m * layer.memory_stride + i, memory[m]);
    };
    Target<sizeof(V)>::run([&] { cover<V>(0, layer.nodes.size(), absorb_at); });
}

/// `weights` are those of `nodes`, within the run.
template <class V>
UNDULA_HD void apply_profile(const Run<RealOf<V>>& run, const Range& nodes, const RealOf<V>* weights,
                             bool hard, RealOf<V> signal) {
    cover<V>(nodes.begin, nodes.end, [&]<class W>(Index n) {
        store_lanes(run.next + n, drive(load_lanes<W>(run.next + n), load_lanes<W>(run.k + (n & run.k_mask)),
                                        hard, load_lanes<W>(weights + n - nodes.begin), signal));
    });
}

}  // namespace undula::wave
