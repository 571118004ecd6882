// What a step does at chosen nodes: sources and monitors. Each body is called with 0 to `count` - 1, by a
// loop or by a GPU's threads. NVRTC compiles this file too.
#pragma once

#include "maxwell/scene.hpp"

namespace undula::maxwell {

/// One component at one node.
struct Tap {
    Index plane = 0;
    int place = 0;
    int component = 0;

    UNDULA_HD bool operator==(const Tap& other) const {
        return plane == other.plane && place == other.place && component == other.component;
    }
    UNDULA_HD bool operator<(const Tap& other) const {
        if (plane != other.plane) return plane < other.plane;
        return place != other.place ? place < other.place : component < other.component;
    }
};

struct Injection : Tap {
    double weight = 0;
    int channel = 0;  ///< Among the signals of a step.
    bool hard = false;
};

/// Notes the values at some taps.
template <class Real>
struct Sampling {
    Index count = 0;
    Fields<Real> fields;
    Index shift = 0;  ///< From the grid's planes to the window's, on a periodic axis.
    const Tap* taps = nullptr;
    double* samples = nullptr;

    UNDULA_HD void operator()(Index n) const {
        const Tap tap = taps[n];
        samples[n] = fields.arrays[tap.component][fields.offset(tap.plane + shift) + tap.place];
    }
};

/// The first injection at a tap applies all that are there, in their order.
template <class Real>
struct Injecting {
    Index count = 0;
    Fields<Real> fields;
    Medium<Real> medium;
    Index shift = 0;
    const Injection* injections = nullptr;
    const double* signals = nullptr;

    UNDULA_HD void operator()(Index n) const {
        const Tap tap = injections[n];
        if (n > 0 && tap == injections[n - 1]) return;
        Real& field = fields.arrays[tap.component][fields.offset(tap.plane + shift) + tap.place];
        const Real gain = medium.at(tap.component, tap.plane + shift, tap.place);
        for (; n < count && tap == injections[n]; ++n) {
            const Injection& entry = injections[n];
            field = driven(field, gain, entry.hard, static_cast<Real>(entry.weight * signals[entry.channel]));
        }
    }
};

/// Applies a source with a profile to some `nodes` of it.
template <class Real>
struct Driving {
    Index count = 0;
    Fields<Real> fields;
    Medium<Real> medium;
    int pitch = 1;
    Box nodes;
    Patch<Real> profile;
    int component = 0;
    bool hard = false;
    const double* signal = nullptr;

    UNDULA_HD void operator()(Index n) const {
        const Node node = nodes.node_at(n);
        const Real weight = profile.at(node);
        if (weight == 0) return;
        const Index place = node[1] * pitch + node[2];
        Real& field = fields.arrays[component][fields.offset(node[0]) + place];
        field =
            driven(field, medium.at(component, node[0], place), hard, weight * static_cast<Real>(*signal));
    }
};

/// Adds some levels' samples to running Fourier sums, in the order of the levels. Every table has rows of
/// `width` taps. The sums have a real and an imaginary row for each frequency, and last the largest sizes.
struct Transforming {
    /// The frequencies that share one reading of the samples. The phases are padded to whole groups.
    static constexpr int group = 4;

    Index count = 0;  ///< Taps times groups.
    Index width = 0;
    Index levels = 0;
    Index frequencies = 0;
    const double* samples = nullptr;
    const double* phases = nullptr;  ///< By level, frequency, and real or imaginary part.
    double* sums = nullptr;

    /// For as many taps as V has lanes.
    template <class V = double>
    UNDULA_HD void operator()(Index n) const {
        const Index tap = n % width;
        const Index first_row = n / width * 2 * group;
        V totals[2 * group];
        UNDULA_UNROLL
        for (int row = 0; row < 2 * group; ++row)
            totals[row] = load_lanes<V>(sums + (first_row + row) * width + tap);
        V largest{};
        for (Index level = 0; level < levels; ++level) {
            const V value = load_lanes<V>(samples + level * width + tap);
            const double* const phase = phases + level * 2 * frequencies + first_row;
            UNDULA_UNROLL
            for (int row = 0; row < 2 * group; ++row)
                totals[row] = fused(broadcast<V>(phase[row]), value, totals[row]);
            largest = absolute(value) > largest ? absolute(value) : largest;
        }
        UNDULA_UNROLL
        for (int row = 0; row < 2 * group; ++row)
            store_lanes(sums + (first_row + row) * width + tap, totals[row]);
        if (first_row > 0) return;
        double* const peak = sums + 2 * frequencies * width + tap;
        store_lanes(peak, largest > load_lanes<V>(peak) ? largest : load_lanes<V>(peak));
    }
};

}  // namespace undula::maxwell
