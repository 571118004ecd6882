#include "wave/scheme.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/cadence.hpp"
#include "core/host.hpp"
#include "device/placement.hpp"
#include "fdtd/padding.hpp"
#include "undula/error.hpp"

namespace undula::wave {
namespace {

constexpr Index largest_field_read_in_a_hurry = Index{1} << 24;

double choose_dt(const Problem& problem, double speed) {
    const fdtd::Timing& timing = problem.timing;
    const Grid& grid = problem.grid;
    double cell = grid.axes[0].spacing();
    for (int a = 1; a < grid.rank; ++a) cell = std::min(cell, grid.axes[a].spacing());
    const double limit = stability_limit(grid, problem.order, speed);
    const double dt = timing.courant ? *timing.courant * cell / speed : timing.dt.value_or(0.99 * limit);
    if (!(dt > 1e-200 && dt < 1e200))
        throw InputError(fmt::format("{}: the step would be {:g}; rescale the case", timing.step_label, dt));
    if (dt <= limit * (1 + 1e-12)) return dt;
    throw InputError(fmt::format(
        "{}: found {}, which is unstable: at order {} and a largest speed of {:g}, the limit is dt = {:.15g} "
        "(courant = {:.15g}); shorten the step, or leave it out",
        timing.step_label, timing.courant.value_or(dt), problem.order, speed, limit, limit * speed / cell));
}

/// A run that only waits for decay is given the time of its wavelets and of a hundred crossings, as far as a
/// gigabyte of traces goes.
double patience(const Scheme& scheme) {
    const Problem& problem = scheme.problem;
    double time = 0;
    for (const fdtd::Source& source : problem.sources) {
        if (const auto& pulse = source.signal.pulse()) time = std::max(time, pulse->end);
    }
    for (int a = 0; a < scheme.rank(); ++a) time += 100 * problem.grid.axes[a].period() / scheme.speed.least;
    const double rows = 0x1p27 / static_cast<double>(problem.receivers.size() + 1);
    return problem.receivers.empty()
               ? time
               : std::min(time, rows * std::max(scheme.dt, problem.output.traces_every.value_or(0)));
}

Index count_steps(const Scheme& scheme) {
    const fdtd::Timing& timing = scheme.problem.timing;
    if (timing.steps) return *timing.steps;
    const double t_end = timing.t_end ? *timing.t_end : patience(scheme);
    if (t_end / scheme.dt > max_steps) {
        throw InputError(
            fmt::format("{}: that takes {:g} steps of {:g}, and the limit is {:g}; check it, and the speeds, "
                        "which are from {:g} to {:g}",
                        timing.length_label, t_end / scheme.dt, scheme.dt, max_steps, scheme.speed.least,
                        scheme.speed.most));
    }
    return std::max<Index>(steps_to_cover(t_end, scheme.dt), 1);
}

std::vector<fdtd::Signal::Character> sample_signals(const Scheme& scheme) {
    const auto& sources = scheme.problem.sources;
    const Index samples = (Index{1} << 21) / std::max<Index>(std::ssize(sources), 4);
    std::vector<fdtd::Signal::Character> characters;
    characters.reserve(sources.size());
    try {
        for (const fdtd::Source& source : sources)
            characters.push_back(source.signal.character(scheme.dt, scheme.steps, samples));
    } catch (const RunError& error) {
        throw InputError(error.what());
    }
    return characters;
}

std::size_t add_array(Scheme& scheme, const Range& planes, Index plane_values, bool is_state) {
    scheme.layout.arrays.push_back({.planes = scheme.lines[0].periodic() ? scheme.lines[0].all() : planes,
                                    .plane_bytes = plane_values * scheme.value_bytes,
                                    .is_state = is_state});
    return scheme.layout.arrays.size() - 1;
}

void add_layers(Scheme& scheme) {
    const fdtd::Boundary& boundary = scheme.problem.boundary;
    std::optional<double> lowest;
    for (const auto& signal : scheme.signals) {
        if (signal.frequency) lowest = std::min(*signal.frequency, lowest.value_or(INFINITY));
    }
    scheme.pml_frequency = boundary.pml_frequency.value_or(lowest.value_or(0));
    const Index cells = boundary.pml_cells;
    for (int a = 0; a < scheme.rank(); ++a) {
        const Axis& axis = scheme.problem.grid.axes[a];
        const fdtd::Cpml cpml{.thickness = static_cast<double>(cells) * axis.spacing(),
                              .speed = scheme.speed.most,
                              .frequency = scheme.pml_frequency,
                              .dt = scheme.dt};
        for (int side = 0; side < 2; ++side) {
            if (boundary.faces[a][side] != fdtd::Face::pml) continue;
            LayerPlan layer{
                .axis = fdtd::memory_axis(scheme.rank(), a), .side = side, .box = scheme.stored_nodes()};
            layer.box[layer.axis] = Range{0, cells} + (side == 0 ? 1 : axis.points - 1 - cells);
            for (const double offset : {-0.5, 0.5, 0.0}) {  // the memories: low face, high face, node
                for (const auto part : {&fdtd::Recursion::keep, &fdtd::Recursion::gain}) {
                    for (Index n = 0; n < cells; ++n) {
                        const double place = static_cast<double>(n) + offset;
                        const double depth = side == 0 ? static_cast<double>(cells - 1) - place : place;
                        layer.coefficients.push_back(cpml.at(depth / static_cast<double>(cells)).*part);
                    }
                }
            }
            layer.array = add_array(scheme, layer.box[0], memory_count * layer.box.plane_size(), true);
            scheme.layers.push_back(std::move(layer));
        }
    }
}

/// Each is stored on the box in which it is not zero, or on a periodic x axis on that box's rows and
/// columns of every plane.
void add_profiles(Scheme& scheme, int threads, const Team& team) {
    const auto& sources = scheme.problem.sources;
    for (const bool hard : {false, true}) {
        for (int n = 0; n < std::ssize(sources); ++n) {
            if (!sources[n].profile || sources[n].hard != hard) continue;
            const Box box = fdtd::support(*sources[n].profile, scheme.free_nodes(), threads, team);
            if (box.size() == 0) continue;
            scheme.profiles.push_back(
                {.source = n, .box = box, .array = add_array(scheme, box[0], box.plane_size(), false)});
        }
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

bool is_held_by_profile(const Scheme& scheme, const Node& node) {
    return std::ranges::any_of(scheme.profiles, [&](const ProfilePlan& profile) {
        const fdtd::Source& source = scheme.problem.sources[profile.source];
        return source.hard && profile.box.contains(node) &&
               fdtd::support(*source.profile, Box::at(node), 1).size() > 0;
    });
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
    std::erase_if(scheme.injections, [&, free = scheme.free_nodes()](const Injection& entry) {
        return !free.contains(entry.node) || (!entry.hard && is_held_by_profile(scheme, entry.node));
    });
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

Box Scheme::free_nodes() const {
    Box box = stored_nodes();
    for (int a = 0; a < 3; ++a) {
        if (lines[a].low == fdtd::Wall::odd) ++box[a].begin;
        if (lines[a].high == fdtd::Wall::odd) --box[a].end;
    }
    return box;
}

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

Scheme discretise(Problem problem, const Resources& resources, bool hurry, const Team& team) {
    const int threads = threads_of(resources);
    Scheme scheme{.problem = std::move(problem),
                  .value_bytes = resources.precision == Precision::f32 ? 4 : 8};
    const Grid& grid = scheme.problem.grid;
    scheme.reach = scheme.problem.order / 2;
    scheme.lines = scheme.problem.boundary.lines(grid);
    scheme.pitch = fdtd::pitch_for(scheme.lines[2].nodes, grid.rank, scheme.reach, scheme.value_bytes);

    const Share planes = team.share(scheme.lines[0].nodes);
    scheme.layout = {.line = scheme.lines[0], .reach = scheme.reach, .share = {planes.first, planes.end()}};
    const Index plane = fdtd::spread_plane(scheme.lines[1].nodes * scheme.pitch, scheme.value_bytes);
    for (int level = 0; level < 2; ++level) {
        fdtd::PlaneArray& u = scheme.layout.arrays[add_array(scheme, scheme.lines[0].all(), plane, true)];
        u.rows = scheme.lines[1].nodes;
        u.row_bytes = scheme.lines[2].nodes * scheme.value_bytes;
        u.pitch_bytes = scheme.pitch * scheme.value_bytes;
    }
    scheme.is_sampled = grid.size() > largest_field_read_in_a_hurry &&
                        team.any(hurry || scheme.layout.bytes() > available_bytes(Device(1).shared_by(team)));

    scheme.speed = fdtd::positive_extremes(*scheme.problem.speed, !scheme.is_sampled, threads, team);
    scheme.dt = choose_dt(scheme.problem, scheme.speed.most);
    scheme.steps = count_steps(scheme);
    scheme.signals = sample_signals(scheme);
    if (!scheme.is_uniform()) add_array(scheme, scheme.lines[0].all(), plane, false);
    add_layers(scheme);
    if (!scheme.is_sampled) add_profiles(scheme, threads, team);
    add_points(scheme);
    return scheme;
}

}  // namespace undula::wave
