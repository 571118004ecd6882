#pragma once

#include <array>

#include "undula/gpe.hpp"

namespace undula::gpe {

/// The observables, and for each axis how well the grid holds the state.
struct Measurement {
    Observables observables;
    std::array<double, 3> edge{};  ///< The highest density on the box's two faces, over the peak.
    std::array<double, 3> tail{};  ///< The share of the mass in the top third of the wave numbers.
};

}  // namespace undula::gpe
