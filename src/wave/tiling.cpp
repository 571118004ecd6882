#include "wave/tiling.hpp"

#include <algorithm>
#include <array>

namespace undula::wave {

fdtd::CacheTiling cache_tiling_for(const Scheme& scheme) {
    return fdtd::CacheTiling::suiting(scheme.lines, scheme.reach,
                                      (scheme.is_uniform() ? 2 : 3) * scheme.value_bytes);
}

fdtd::Gear Scheme::cpu_gear(int threads) const {
    constexpr double seconds_per_byte = 2e-11;  // that a core's stencil loads
    const double taps = 2 * rank() * reach + 3;
    const auto plane = static_cast<double>(stored_nodes().plane_size());
    return {.depth = cache_tiling_for(*this).depth,
            .plane_seconds = plane * taps * value_bytes * seconds_per_byte / threads,
            .pass_seconds = 1e-6};
}

/// Registers set the limits: a thread holds 2 reach planes of each level, and a multiprocessor has 256 KiB of
/// them. The shapes are the fastest on an H100.
Tiling tiling_for(const Scheme& scheme, const gpu::Card& card, bool deep) {
    const int pack = 16 / scheme.value_bytes;
    const int reach = scheme.reach;
    const bool is_light = reach == 1 && scheme.is_uniform();
    Tiling tiling{.rank = scheme.rank(), .reach = reach, .variable = !scheme.is_uniform(), .columns = pack};
    int halo = 0;
    if (tiling.rank == 1) {
        halo = reach == 1 ? 192 : 128;
        tiling.columns = deep ? (tiling.variable && pack == 2 ? 24 : 32) : 8;
        tiling.lanes = 128;
        tiling.blocks = is_light ? 3 : 2;
    } else if (tiling.rank == 2) {
        // The bricks along the layers cost more with a wider halo, which only a large grid repays.
        const bool is_large = std::min(scheme.lines[0].nodes, scheme.lines[2].nodes) >= 8000;
        halo = scheme.layers.empty() || is_large ? 12 : 8;
        if (deep && is_light && pack == 2) {
            halo = 8;
            tiling.columns = 4;
        }
    } else {
        halo = scheme.layers.empty() ? 4 : 0;  // too much of a 3D grid lies near its layers
        tiling.rows = 2;
        tiling.lanes = 16;
        tiling.teams = 24;
    }
    tiling.depth = deep ? std::max(halo / reach, 1) : 1;
    while (tiling.depth > 1 && tiling.shared_bytes(scheme.value_bytes) > card.shared_bytes) --tiling.depth;
    return tiling;
}

Bricking bricking_for(const Scheme& scheme, const Tiling& tiling) {
    Bricking bricking{
        .rank = tiling.rank, .reach = tiling.reach, .depth = tiling.depth, .layers = !scheme.layers.empty()};
    const std::array<std::array<int, 3>, 3> cores{{{128, 1, 1}, {16, 1, 16}, {4, 4, 8}}};
    std::ranges::copy(cores[tiling.rank - 1], bricking.core);
    return bricking;
}

fdtd::Gear gpu_gear(const Scheme& scheme, const gpu::Card& card, const Tiling& tiling, Index bricks) {
    constexpr double launch_seconds = 3e-6;
    const Box grid = scheme.stored_nodes();
    const auto planes = static_cast<double>(grid[0].size());
    const bool deep = tiling.depth > 1;
    const double value_seconds =
        scheme.value_bytes / ((deep && tiling.rank == 3 ? 0.7 : 0.82) * card.bandwidth);

    // In 1D the limit is arithmetic, and forty operations take as long as moving one value.
    const double values = deep && tiling.rank == 1 ? 0.025 * (2 * tiling.reach + 2) * tiling.depth
                                                   : (deep ? 4 : 3) + (tiling.variable ? 1 : 0);
    const double node_seconds = values * value_seconds;
    double seconds = static_cast<double>(grid.size()) * node_seconds;
    int launches = 1;
    if (bricks > 0) {
        const double brick_seconds = (5e-9 + 2.5e-10 * tiling.depth) * bricking_for(scheme, tiling).size();
        seconds += static_cast<double>(bricks) * brick_seconds / card.multiprocessors;
        launches += 2;
    } else if (!deep) {
        for (const LayerPlan& layer : scheme.layers)
            seconds += 11 * static_cast<double>(layer.box.size()) * value_seconds;
        for (const ProfilePlan& profile : scheme.profiles)
            seconds += 4 * static_cast<double>(profile.box.size()) * value_seconds;
        launches += static_cast<int>(scheme.layers.size() / 2 + scheme.profiles.size());
        if (!scheme.injections.empty() || !scheme.probes.empty()) ++launches;
    }
    // However few the planes, the whole card goes through those that lead up to each block's first.
    const double side_by_side =
        std::max(static_cast<double>(grid.plane_size()), 1000.0 * card.multiprocessors);
    const double lead = tiling.rank == 1 ? 1 : tiling.halo();
    return {.depth = tiling.depth,
            .needs_spare = deep,
            .plane_seconds = seconds / planes / tiling.depth,
            .pass_seconds = launches * launch_seconds + lead * side_by_side * node_seconds,
            .least_steps = tiling.rank == 1 ? std::min(tiling.depth, 2) : tiling.depth,
            .planes_at_once = tiling.rank == 1 ? Index{card.multiprocessors} *
                                                     (tiling.lanes * tiling.columns - 2 * tiling.halo())
                                               : 1};
}

}  // namespace undula::wave
