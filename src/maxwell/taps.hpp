// From places in the box to the nodes of a component.
#pragma once

#include <vector>

#include "maxwell/scheme.hpp"

namespace undula::maxwell {

struct Weighted {
    Node node;
    double weight = 1;
};

inline Tap tap_at(const Scheme& scheme, int component, const Node& node) {
    return {.plane = node[0],
            .place = static_cast<int>(node[1] * scheme.pitch + node[2]),
            .component = component};
}

/// The stored node that has a component's value at a place up to a cell beyond the grid, and the sign there.
Weighted folded(const Scheme& scheme, int component, Node place);

/// Interpolates linearly.
std::vector<Weighted> nodes_of(const Scheme& scheme, const fdtd::Receiver& receiver);

/// A soft source is spread with the weights that a receiver there would read with, and a hard one goes to the
/// nearest node. Near a wall it has an image; exactly on one, it is its own. Nodes that a wall holds are left
/// out.
std::vector<Weighted> nodes_of(const Scheme& scheme, const fdtd::Source& source);

}  // namespace undula::maxwell
