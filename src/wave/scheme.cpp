#include "wave/scheme.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "undula/error.hpp"

namespace undula::wave {
namespace {

void add_layers(Scheme& scheme) {
    const Index cells = scheme.problem.boundary.pml_cells;
    for (const auto& [a, side] : scheme.problem.boundary.layers()) {
        LayerPlan layer{
            .axis = fdtd::memory_axis(scheme.rank(), a), .side = side, .box = scheme.stored_nodes()};
        layer.box[layer.axis] = Range{0, cells} + (side == 0 ? 1 : scheme.grid().axes[a].cells() - cells);
        layer.array = scheme.add_array(layer.box[0], memory_count * layer.box.plane_size(), true);
        scheme.layers.push_back(layer);
    }
}

/// A soft source is spread with the weights that a receiver there would read with. Those that fall beyond a
/// wall come back as the source's image.
void spread(const Scheme& scheme, int source, std::vector<Injection>& injections) {
    const Grid& grid = scheme.problem.grid;
    const Probe probe =
        fdtd::locate(grid, scheme.lines, scheme.reach, scheme.problem.sources[source].position);
    const auto& [xs, ys, zs] = probe.taps;
    for (int n = 0; n < xs.count * ys.count * zs.count; ++n) {
        const std::array taps{n / zs.count / ys.count, n / zs.count % ys.count, n % zs.count};
        Injection entry{.weight = 1, .source = source};
        for (int a = 0; a < 3; ++a) {
            const Line& line = scheme.lines[a];
            const Image image = line.fold(probe.anchor[a] + probe.taps[a].first + taps[a]);
            const bool meets_image =
                probe.taps[a].count > 1 && !line.periodic() && image.node % (line.nodes - 1) == 0;
            entry.node[a] = image.node;
            entry.weight *= (image.negated ? -1 : 1) * (meets_image ? 2 : 1) * probe.taps[a].weights[taps[a]];
        }
        injections.push_back(entry);
    }
}

Node nearest_node(const Scheme& scheme, const fdtd::Position& position) {
    Node node;
    for (int a = 0; a < scheme.rank(); ++a) {
        const int axis = fdtd::memory_axis(scheme.rank(), a);
        node[axis] = scheme.lines[axis]
                         .fold(std::llround(fdtd::in_cells(scheme.problem.grid.axes[a], position[a])))
                         .node;
    }
    return node;
}

/// The injections are listed before the plan has weighed any memory.
void check_spread(const Scheme& scheme) {
    constexpr Index max_injections = 10'000'000;
    const Problem& problem = scheme.problem;
    Index count = 0;
    for (const fdtd::Source& source : problem.sources) {
        if (source.profile || source.hard) continue;
        const Probe probe = fdtd::locate(problem.grid, scheme.lines, scheme.reach, source.position);
        count += probe.taps[0].count * probe.taps[1].count * probe.taps[2].count;
    }
    if (count > max_injections)
        throw InputError(
            fmt::format("{}: at order {} these points are spread over {} nodes in all, and the limit is {}; "
                        "move them onto nodes, or give those with one signal as a profile",
                        problem.sources_label, problem.order, count, max_injections));
}

void add_points(Scheme& scheme) {
    const Problem& problem = scheme.problem;
    for (int n = 0; n < std::ssize(problem.sources); ++n) {
        const fdtd::Source& source = problem.sources[n];
        if (source.profile) continue;
        if (source.hard) {
            scheme.injections.push_back(
                {.node = nearest_node(scheme, source.position), .weight = 1, .source = n, .hard = true});
        } else {
            spread(scheme, n, scheme.injections);
        }
    }
    std::erase_if(scheme.injections, [&, free = scheme.free_nodes(0)](const Injection& entry) {
        return !free.contains(entry.node) || (!entry.hard && scheme.is_held_by_profile(0, entry.node));
    });
    for (const Injection& entry : scheme.injections) scheme.effects[entry.source].acts = true;
    std::ranges::sort(scheme.injections, [](const Injection& a, const Injection& b) {
        return a.is_at(b.node) ? std::tie(a.hard, a.source, a.weight) < std::tie(b.hard, b.source, b.weight)
                               : a.precedes(b.node);
    });

    for (int n = 0; n < std::ssize(problem.receivers); ++n) {
        scheme.probes.push_back(
            fdtd::locate(problem.grid, scheme.lines, scheme.reach, problem.receivers[n].position));
        scheme.probes.back().number = n;
    }
    std::ranges::sort(scheme.probes, {}, [](const Probe& probe) { return probe.anchor[0]; });
}

}  // namespace

double stability_limit(const Grid& grid, int order, double speed) {
    // A quarter of what the second difference makes of the wave that alternates from node to node.
    constexpr std::array steepest{1.0, 4.0 / 3, 68.0 / 45, 512.0 / 315};
    double sum = 0;
    for (int a = 0; a < grid.rank; ++a) sum += std::pow(grid.axes[0].spacing() / grid.axes[a].spacing(), 2);
    return grid.axes[0].spacing() / (speed * std::sqrt(steepest.at(order / 2 - 1) * sum));
}

Index most_ranks(const Problem& problem) {
    return std::max<Index>(problem.boundary.lines(problem.grid)[0].nodes / problem.order, 1);
}

std::string Scheme::method() const {
    return fmt::format("leapfrog of order {} in space", problem.order);
}

/// In 1D at order 2 and Courant number 1, the errors of space and time cancel.
fdtd::Accuracy Scheme::accuracy() const {
    constexpr std::array fewest_points{13.0, 5.3, 4.0, 3.4};
    return {.fewest_points = fewest_points.at(reach - 1),
            .can_rise = problem.order < 8,
            .is_exact = rank() == 1 && reach == 1 && k_of(speed.least) > 1 - 1e-9};
}

Scheme discretise(Problem problem, const Resources& resources, bool hurry, const Team& team) {
    const int threads = threads_of(resources);
    Scheme scheme;
    scheme.problem = std::move(problem);
    const int order = scheme.problem.order;
    scheme.reach = order / 2;
    scheme.lay_out(resources.precision, 2, hurry, team);
    check_spread(scheme);
    scheme.speed = fdtd::positive_extremes(*scheme.problem.speed, !scheme.is_sampled, threads, team);
    scheme.set_clock(stability_limit(scheme.grid(), order, scheme.speed.most),
                     fmt::format("at order {} and", order));
    if (!scheme.is_uniform()) scheme.add_field(false);
    add_layers(scheme);
    scheme.add_profiles(threads, team);
    add_points(scheme);
    return scheme;
}

}  // namespace undula::wave
