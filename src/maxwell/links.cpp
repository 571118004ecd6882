#include "maxwell/links.hpp"

#include <cmath>

#include "maxwell/taps.hpp"

namespace undula::maxwell {
namespace {

/// The share of the cell around `centre` that lies below `place`.
double share_below(double place, double centre) {
    return std::clamp(place - centre + 0.5, 0.0, 1.0);
}

/// The links of one pair of components, between the half cells `halves` and `halves` + 1.
void each_link_across(const Flux& flux, const Scheme& scheme, const FluxFace& face, Index halves, Link link,
                      const std::function<void(const Link&)>& use) {
    const int rank = scheme.rank();
    const int normal = memory_axis(rank, face.axis);
    const auto shift = [&](int a) { return components[link.e].is_shifted[a] ? 0.5 : 0; };
    Box nodes = Box::at({});
    double area = link.area;
    for (int a = 0; a < rank; ++a) {
        if (a == face.axis) continue;
        nodes[memory_axis(rank, a)] = {static_cast<Index>(std::floor(flux.ends[a][0] - shift(a) + 0.5)),
                                       static_cast<Index>(std::ceil(flux.ends[a][1] - shift(a) + 0.5))};
        area *= scheme.grid().axes[a].spacing();
    }
    for (Index n = 0; n < nodes.size(); ++n) {
        Node node = nodes.node_at(n);
        link.area = area;
        for (int a = 0; a < rank; ++a) {
            const double centre = static_cast<double>(node[memory_axis(rank, a)]) + shift(a);
            if (a != face.axis)
                link.area *= share_below(flux.ends[a][1], centre) - share_below(flux.ends[a][0], centre);
        }
        node[normal] = (halves + 1) >> 1;
        const Weighted e = folded(scheme, link.e, node);
        node[normal] = halves >> 1;
        const Weighted h = folded(scheme, link.h, node);
        use({.e = link.e,
             .h = link.h,
             .e_node = e.node,
             .h_node = h.node,
             .area = link.area * e.weight * h.weight});
    }
}

}  // namespace

std::vector<FluxFace> faces_of(const Flux& flux, const Scheme& scheme) {
    std::vector<FluxFace> faces;
    for (int a = 0; a < scheme.rank(); ++a) {
        const auto [low, high] = flux.ends[a];
        if (low == high) return {{.axis = a, .place = low}};
        const std::array at_ends{low == 0, high == static_cast<double>(scheme.grid().axes[a].cells())};
        const bool is_periodic = scheme.lines[memory_axis(scheme.rank(), a)].periodic();
        for (int side = 0; side < 2; ++side) {
            if (!at_ends[side] || (is_periodic && !at_ends[1 - side]))
                faces.push_back({.axis = a, .place = flux.ends[a][side], .sign = 2 * side - 1});
        }
    }
    return faces;
}

void each_link(const Flux& flux, const Scheme& scheme, const std::function<void(const Link&)>& use) {
    for (const FluxFace& face : faces_of(flux, scheme)) {
        const auto first = static_cast<Index>(std::floor(2 * face.place)) - 1;
        for (Index halves = first; halves < first + 3; ++halves) {
            const double centre = static_cast<double>(halves) / 2;
            const double weight =
                face.sign * (share_below(face.place, centre) - share_below(face.place, centre + 0.5));
            for (int n = 0; n < 2 && weight != 0; ++n)
                each_link_across(flux, scheme, face, halves,
                                 {.e = across(face.axis, n),
                                  .h = 3 + across(face.axis, 1 - n),
                                  .area = n == 0 ? weight : -weight},
                                 use);
        }
    }
}

double flux_tap_count(const Scheme& scheme) {
    double count = 0;
    for (const Flux& flux : scheme.problem.fluxes) {
        for (const FluxFace& face : faces_of(flux, scheme)) {
            double taps = 2 * face.place == std::floor(2 * face.place) ? 6 : 8;
            for (int a = 0; a < scheme.rank(); ++a)
                taps *= a == face.axis ? 1 : flux.ends[a][1] - flux.ends[a][0] + 2;
            count += taps;
        }
    }
    return count;
}

}  // namespace undula::maxwell
