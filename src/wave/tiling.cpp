#include "wave/tiling.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace undula::wave {

fdtd::CacheTiling cache_tiling_for(const Scheme& scheme) {
    return fdtd::CacheTiling::suiting(scheme.lines, scheme.reach, (scheme.is_uniform() ? 2 : 3) * scheme.value_bytes);
}

fdtd::Gear cpu_gear(const Scheme& scheme, int threads) {
    constexpr double seconds_per_byte = 2e-11;  // that a core's stencil loads
    const double taps = 2 * scheme.rank() * scheme.reach + 3;
    const auto plane = static_cast<double>(scheme.stored_nodes().plane_size());
    return {.depth = cache_tiling_for(scheme).depth, .plane_seconds = plane * taps * scheme.value_bytes * seconds_per_byte / threads, .pass_seconds = 1e-6};
}

/// Registers set the limits: a thread holds 2 reach planes of each level, and a block has 256 KiB of them.
Tiling tiling_for(const Scheme& scheme, const gpu::Card& card, bool deep) {
    const int pack = 16 / scheme.value_bytes;
    const bool variable = !scheme.is_uniform();
    const int reach = scheme.reach;
    Tiling tiling{.rank = scheme.rank(), .reach = reach, .variable = variable, .columns = pack};
    const auto by_order = [&](const std::array<int, 4>& depths) { return deep ? depths[reach - 1] : 1; };
    if (tiling.rank == 1) {
        tiling.depth = by_order({192, 64, 48, 32});
        tiling.lanes = 128;
        tiling.blocks = variable || reach > 1 ? 2 : 3;
        tiling.columns = deep ? (variable && pack == 2 ? 24 : 32) : 8;
    } else if (tiling.rank == 2) {
        tiling.depth = variable ? by_order({6, 3, 2, 2}) : by_order({8, 4, 2, 2});
        tiling.columns = 2 * pack;
        tiling.lookahead = deep ? 2 : 0;
    } else {
        tiling.depth = scheme.layers.empty() ? (variable ? by_order({3, 1, 1, 1}) : by_order({4, 2, 1, 1})) : 1;
        tiling.lanes = 16;
        tiling.teams = tiling.depth > 1 ? 24 : 32;
        tiling.rows = reach > 2 ? 1 : 2;
        tiling.lookahead = 2;
    }
    tiling.unroll = reach <= 2 ? 2 * reach + 1 : 1;
    if (const char* e = std::getenv(deep ? "T_DEEP" : "T_ONE")) {
        std::sscanf(e, "%d,%d,%d,%d,%d,%d,%d,%d,%d", &tiling.depth, &tiling.columns, &tiling.rows, &tiling.lanes, &tiling.teams, &tiling.lookahead, &tiling.blocks, &tiling.unroll, &tiling.early);
    }
    while (tiling.shared_values() * scheme.value_bytes + 2 * longest_march * int{sizeof(Stop)} > card.shared_bytes) {
        (tiling.depth > 2 ? tiling.depth : tiling.teams) /= 2;
    }
    return tiling;
}

Bricking bricking_for(const Scheme& scheme, const Tiling& tiling) {
    Bricking bricking{.rank = tiling.rank, .reach = tiling.reach, .depth = tiling.depth, .layers = !scheme.layers.empty()};
    const std::array<std::array<int, 3>, 3> cores{{{128, 1, 1}, {16, 1, 16}, {4, 4, 8}}};
    std::ranges::copy(cores[tiling.rank - 1], bricking.core);
    return bricking;
}

fdtd::Gear gpu_gear(const Scheme& scheme, const gpu::Card& card, const Tiling& tiling, Index bricks) {
    constexpr double launch_seconds = 3e-6;
    const Box grid = scheme.stored_nodes();
    const auto planes = static_cast<double>(grid[0].size());
    const bool deep = tiling.depth > 1;
    const double value_seconds = scheme.value_bytes / (0.85 * card.bandwidth);

    // In 1D the limit is arithmetic, and forty operations take as long as moving one value.
    const double values = deep && tiling.rank == 1 ? 0.025 * (2 * tiling.reach + 2) * tiling.depth : (deep ? 4 : 3) + (tiling.variable ? 1 : 0);
    const double node_seconds = values * value_seconds;
    double seconds = static_cast<double>(grid.size()) * node_seconds;
    int launches = 1;
    if (bricks > 0) {
        const double brick_seconds = 1e-6 + 5e-10 * bricking_for(scheme, tiling).size() * tiling.depth;
        seconds += static_cast<double>(bricks) * brick_seconds / card.multiprocessors;
        launches += 2;
    } else if (!deep) {
        for (const LayerPlan& layer : scheme.layers) seconds += 12 * static_cast<double>(layer.box.size()) * value_seconds;
        for (const ProfilePlan& profile : scheme.profiles) seconds += 4 * static_cast<double>(profile.box.size()) * value_seconds;
        launches += static_cast<int>(scheme.layers.size() / 2 + scheme.profiles.size());
        if (!scheme.injections.empty() || !scheme.probes.empty()) ++launches;
    }
    // However few the planes, the whole card goes through those that lead up to each block's first.
    const double side_by_side = std::max(static_cast<double>(grid.plane_size()), 1000.0 * card.multiprocessors);
    const double lead = tiling.rank == 1 ? 1 : tiling.halo();
    return {.depth = tiling.depth,
            .needs_spare = deep,
            .plane_seconds = seconds / planes / tiling.depth,
            .pass_seconds = launches * launch_seconds + lead * side_by_side * node_seconds,
            .wave = tiling.rank == 1 ? Index{card.multiprocessors} * (tiling.lanes * tiling.columns - 2 * tiling.halo()) : 1};
}

}  // namespace undula::wave
