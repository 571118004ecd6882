#include "maxwell/taps.hpp"

#include <cmath>

namespace undula::maxwell {
namespace {

/// `along(a, cells)` gives the places and weights along an axis, for a position so many cells from the
/// component's first node.
template <class Along>
std::vector<Weighted> product(const Scheme& scheme, int component, const fdtd::Position& position,
                              const Along& along) {
    const Grid grid = components[component].grid_in(scheme.grid());
    std::vector<Weighted> found(1);
    for (int a = 0; a < grid.rank; ++a) {
        std::vector<Weighted> longer;
        for (const auto& [place, weight] : along(a, fdtd::in_cells(grid.axes[a], position[a]))) {
            for (Weighted entry : found) {
                entry.node[memory_axis(grid.rank, a)] = place;
                longer.push_back({entry.node, entry.weight * weight});
            }
        }
        found = std::move(longer);
    }
    for (Weighted& entry : found) {
        const Weighted image = folded(scheme, component, entry.node);
        entry = {image.node, entry.weight * image.weight};
    }
    return found;
}

std::vector<std::pair<Index, double>> linear(double cells) {
    const double below = std::floor(cells);
    if (cells == below) return {{static_cast<Index>(below), 1}};
    return {{static_cast<Index>(below), 1 - (cells - below)}, {static_cast<Index>(below) + 1, cells - below}};
}

}  // namespace

Weighted folded(const Scheme& scheme, int component, Node place) {
    double sign = 1;
    for (int a = 0; a < scheme.rank(); ++a) {
        const Line& line = scheme.lines[memory_axis(scheme.rank(), a)];
        Index& node = place[memory_axis(scheme.rank(), a)];
        if (line.periodic() || !components[component].is_shifted[a]) {
            const fdtd::Image image = line.fold(node);
            node = image.node;
            if (image.negated) sign = -sign;
        } else if (node < 0 || node >= line.nodes - 1) {
            if ((node < 0 ? line.low : line.high) == fdtd::Wall::even) sign = -sign;
            node = (node < 0 ? 0 : 2 * (line.nodes - 1)) - 1 - node;
        }
    }
    return {place, sign};
}

std::vector<Weighted> nodes_of(const Scheme& scheme, const fdtd::Receiver& receiver) {
    return product(scheme, receiver.component, receiver.position,
                   [](int, double cells) { return linear(cells); });
}

std::vector<Weighted> nodes_of(const Scheme& scheme, const fdtd::Source& source) {
    std::vector<Weighted> nodes =
        product(scheme, source.component, source.position, [&](int a, double cells) {
            if (source.hard) return linear(std::floor(cells + 0.5));
            auto taps = linear(cells);
            if (scheme.lines[memory_axis(scheme.rank(), a)].periodic() || taps.size() == 1) return taps;
            const Axis& axis = scheme.grid().axes[a];
            const double place = fdtd::in_cells(axis, source.position[a]);
            for (auto& [node, weight] : taps) {
                if (place == 0 || place == static_cast<double>(axis.cells())) weight /= 2;
                if (!components[source.component].is_shifted[a] && node % axis.cells() == 0) weight *= 2;
            }
            return taps;
        });
    std::erase_if(nodes, [free = scheme.free_nodes(source.component)](const Weighted& entry) {
        return !free.contains(entry.node);
    });
    if (source.hard && !nodes.empty()) nodes.front().weight = 1;
    return nodes;
}

}  // namespace undula::maxwell
