#include "maxwell/plan.hpp"

#include <algorithm>

#include "maxwell/fluxes.hpp"
#include "maxwell/links.hpp"
#include "maxwell/sources.hpp"
#include "maxwell/taps.hpp"

namespace undula::maxwell {
namespace {

/// The values of the medium and the patches that a step moves, for an average node.
double further_values(const Scheme& scheme) {
    const fdtd::Layout& layout = scheme.layout;
    double bytes = 0;
    for (const fdtd::PlaneArray& array : std::span(layout.arrays).subspan(6))
        bytes += (array.is_state ? 2 : 1) * static_cast<double>(array.planes.size()) *
                 static_cast<double>(array.plane_bytes);
    return bytes / scheme.value_bytes / static_cast<double>(scheme.stored_nodes().size());
}

fdtd::Gear gpu_gear(const Scheme& scheme, const gpu::Card& card, bool marches) {
    constexpr double launch_seconds = 3e-6;
    const Problem& problem = scheme.problem;
    const Build build = build_for(scheme);
    const auto plane = static_cast<double>(scheme.stored_nodes().plane_size());
    const double node_seconds =
        ((marches ? 12 : 18) + further_values(scheme)) * scheme.value_bytes / (0.8 * card.bandwidth);
    // A block's idle threads move nothing, and cost half as much as the others.
    const double threads =
        marches ? static_cast<double>(blocks_in_plane(scheme, build) * build.core()) : plane;
    const int launches =
        (marches ? 1 : 2) + (problem.sources.empty() ? 0 : 1) + (scheme.takes_spectra() ? 1 : 0);
    return {.needs_spare = marches,
            .plane_seconds = (plane + threads) / 2 * node_seconds,
            .pass_seconds = launches * launch_seconds + (marches ? 0.5 * threads * node_seconds : 0),
            .least_steps = marches ? 2 : 1};
}

}  // namespace

fdtd::CacheTiling cache_tiling_for(const Scheme& scheme) {
    const double planes = static_cast<double>(scheme.layout.own().size());
    const double node_bytes =
        scheme.layout.bytes() / planes / static_cast<double>(scheme.stored_nodes().plane_size());
    // A row has so much to do that the last cache keeps up, and larger pieces have fewer edges.
    constexpr double enlargement = 4;
    fdtd::CacheTiling tiling =
        fdtd::CacheTiling::suiting(scheme.lines, 1, static_cast<Index>(node_bytes / enlargement));
    tiling.is_staggered = true;
    return tiling;
}

fdtd::Gear Scheme::cpu_gear(int threads) const {
    constexpr double seconds_per_byte = 1.5e-11;  // that a core loads or stores
    const double values = 18 + 4 * rank() + further_values(*this);
    return {.depth = cache_tiling_for(*this).depth,
            .plane_seconds = static_cast<double>(stored_nodes().plane_size()) * values * value_bytes *
                             seconds_per_byte / threads,
            .pass_seconds = 1e-6};
}

/// The shapes are the fastest on an H100.
Build build_for(const Scheme& scheme) {
    Build build{.rank = scheme.rank(),
                .layers = !scheme.layers.empty(),
                .poles = static_cast<int>(scheme.poles.size())};
    for (int which = 0; which < 3; ++which)
        build.varies[which] = scheme.coefficient_arrays[which].has_value();
    build.rows = build.rank == 3 ? 6 : 1;
    build.columns = build.rank == 3 ? 32 : 256;
    const bool needs_more_registers = build.poles > 0 || build.varies[magnetic] || build.varies[keeping];
    build.blocks = scheme.value_bytes == sizeof(double) ? 2 : (needs_more_registers ? 3 : 4);
    return build;
}

Index blocks_in_plane(const Scheme& scheme, const Build& build) {
    return ceil_div<Index>(scheme.lines[1].nodes, build.rows) *
           ceil_div<Index>(scheme.lines[2].nodes, build.columns);
}

fdtd::Plan Scheme::plan_on(const Device& device) const {
    const auto receiver_taps = static_cast<double>(std::ssize(problem.receivers) << rank());
    const double flux_taps = flux_tap_count(*this);
    const auto channels = static_cast<double>(Sources::channels(*this));
    const Index batch = longest_stretch(receiver_taps + flux_taps + channels);
    const double injection_bytes = Sources::injection_count(*this) * sizeof(Injection);
    const double tables =
        injection_bytes + receiver_taps * sizeof(Tap) + 8 * channels * static_cast<double>(batch) +
        Fluxes::bytes(*this, flux_taps, batch) +
        4.0 * value_bytes * static_cast<double>(std::ssize(layers) * problem.boundary.pml_cells);

    fdtd::Plan plan;
    if (const gpu::Context* gpu = device.gpu()) {
        std::vector gears{gpu_gear(*this, gpu->card(), false)};
        if (rank() > 1) gears.push_back(gpu_gear(*this, gpu->card(), true));
        fdtd::Room room(device, layout, problem.schedule);
        const bool tables_fit =
            tables <= std::min(room.window_bytes, problem.schedule.memory.value_or(INFINITY)) / 3;
        if (tables_fit) room.other_bytes = tables;
        plan = fdtd::plan_schedule(layout, gears, problem.schedule, room, batch);
        plan.tables_on_device = tables_fit;
    } else {
        plan = plan_on_cpu(device, batch);
    }
    // The lists are sorted and looked up on the host.
    const double lists = 3 * injection_bytes + 100 * flux_taps +
                         (24 * receiver_taps + 8 * channels) * static_cast<double>(batch + 2);
    plan.footprint = footprint(plan, device, lists + (device.gpu() && plan.tables_on_device ? 0 : tables));
    return plan;
}

}  // namespace undula::maxwell
