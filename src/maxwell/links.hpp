// A flux as a sum over the links between neighbouring nodes of E and H.
//
// Give each node the share of its cell that lies in the box. Yee's scheme then has an exact Poynting theorem:
// the power that those shares absorb is a sum over the links, each weighted by the change of the share along
// it. So a box need not lie on the grid, and nothing of a wave that only passes through is counted.
#pragma once

#include <functional>

#include "maxwell/scheme.hpp"

namespace undula::maxwell {

struct FluxFace {
    int axis = 0;
    double place = 0;  ///< In cells.
    int sign = 1;      ///< Of its normal.
};

/// A closed box has none where it meets a wall, or meets itself across a period.
std::vector<FluxFace> faces_of(const Flux& flux, const Scheme& scheme);

struct Link {
    int e = 0;  ///< The components.
    int h = 0;
    Node e_node;
    Node h_node;
    double area = 0;  ///< With the sign and weight of Re E H*.
};

void each_link(const Flux& flux, const Scheme& scheme, const std::function<void(const Link&)>& use);

/// At most so many taps serve all of a scheme's fluxes.
double flux_tap_count(const Scheme& scheme);

}  // namespace undula::maxwell
