#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/portable.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

inline constexpr auto named_parts = std::to_array<std::pair<const char*, double EnergyParts::*>>({
    {"kinetic", &EnergyParts::kinetic},
    {"potential", &EnergyParts::potential},
    {"contact", &EnergyParts::contact},
    {"dipolar", &EnergyParts::dipolar},
    {"nonlocal", &EnergyParts::nonlocal},
    {"lhy", &EnergyParts::lhy},
    {"rotation", &EnergyParts::rotation},
    {"coupling", &EnergyParts::coupling},
});

/// The observables, and for each axis how well the grid holds the state.
struct Measurement {
    Observables observables;
    std::array<double, 3> edge{};  ///< The highest density on the box's two faces, over the peak.
    std::array<double, 3> tail{};  ///< The share of the mass in the top third of the wave numbers.
    double attracted_tail = 0;     ///< The largest such share of one component that contact attracts.
};

/// A cloud that the box edge pulls at is `adrift`.
enum class Verdict : std::uint8_t { converged, collapsed, overflowed, stalled, adrift, exhausted, stopped };

/// How the way down from one start ended.
struct Descent {
    Verdict verdict = Verdict::converged;
    Index iterations = 0;
    double residual = 0;
    Measurement found = {};
};

struct Relaxation {
    std::vector<Descent> starts;
    std::size_t chosen = 0;  ///< The lowest that converged, or else the first.
    double tolerance = 0;
    bool was_stopped = false;

    const Descent& best() const { return starts[chosen]; }
};

}  // namespace undula::gpe
