#include "wave/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/cadence.hpp"
#include "fdtd/decay.hpp"
#include "wave/tiling.hpp"

namespace undula::wave {
namespace {

/// The values that go to and from the kernels in each step.
Index channels(const Scheme& scheme) {
    return std::ssize(scheme.problem.sources) + std::ssize(scheme.probes);
}

/// The most steps in a row, between two moments at which all planes must be at one level.
Index longest_stretch(const Scheme& scheme) {
    constexpr Index values_in_a_batch = Index{1} << 23;
    const Problem& problem = scheme.problem;
    Index steps = std::max(values_in_a_batch / (channels(scheme) + 8), problem.schedule.height.value_or(64));
    if (problem.output.has_frames && problem.output.fields_every)
        steps = std::min(steps, Cadence(scheme.dt, scheme.steps, *problem.output.fields_every).next_after(0));
    if (problem.timing.until_decayed) steps = std::min(steps, fdtd::Decay::interval(problem.grid));
    return std::min(steps, scheme.steps);
}

double table_bytes(const Scheme& scheme, const Bricks& bricks) {
    std::size_t bytes = scheme.injections.size() * sizeof(Injection) +
                        scheme.probes.size() * (sizeof(Probe) + sizeof(int)) +
                        bricks.list.size() * sizeof(Brick);
    for (const LayerPlan& layer : scheme.layers) bytes += layer.coefficients.size() * scheme.value_bytes;
    return static_cast<double>(bytes);
}

/// With passes of several steps, if `bricks` are given and the planner finds them worth it.
Plan plan_on_gpu(const Scheme& scheme, const Device& device, Index batch, std::optional<Bricks> bricks) {
    const gpu::Card& card = device.gpu()->card();
    const fdtd::Request& request = scheme.problem.schedule;
    std::vector gears{gpu_gear(scheme, card, tiling_for(scheme, card, false), 0)};
    if (bricks)
        gears.push_back(gpu_gear(scheme, card, tiling_for(scheme, card, true), std::ssize(bricks->list)));

    Plan plan{.batch = batch, .bricks = std::move(bricks).value_or(Bricks{})};
    plan.tables_on_device = table_bytes(scheme, plan.bricks) <= request.memory.value_or(INFINITY) / 16;
    fdtd::Room room(device, scheme.layout, request);
    if (plan.tables_on_device) room.other_bytes = table_bytes(scheme, plan.bricks);
    static_cast<fdtd::Plan&>(plan) = fdtd::plan_schedule(scheme.layout, gears, request, room, batch);
    return plan.schedule.depth == 1 && gears.size() > 1 ? plan_on_gpu(scheme, device, batch, {}) : plan;
}

}  // namespace

Index Plan::burst(Index steps, double seconds) const {
    const bool is_plain = schedule.kind == fdtd::Kind::plain;
    const Index unit = is_plain ? std::max<Index>(2 * schedule.depth, schedule.height) : schedule.height;
    const double rate = steps == 0 ? 0 : static_cast<double>(steps) / seconds;
    const auto wanted = static_cast<Index>((is_plain ? 0.25 : 2) * rate);
    return std::min(std::max<Index>(wanted / unit, 1) * unit, batch);
}

Plan plan_for(const Scheme& scheme, const Device& device) {
    Plan plan{.batch = longest_stretch(scheme)};
    if (const gpu::Context* gpu = device.gpu()) {
        const Tiling deep = tiling_for(scheme, gpu->card(), true);
        plan = plan_on_gpu(scheme, device, plan.batch,
                           deep.depth > 1 ? find_bricks(scheme, bricking_for(scheme, deep)) : std::nullopt);
    } else {
        static_cast<fdtd::Plan&>(plan) = fdtd::plan_schedule(
            scheme.layout, std::array{cpu_gear(scheme, device.threads())}, scheme.problem.schedule,
            {device, scheme.layout, scheme.problem.schedule}, plan.batch);
    }

    const auto plane = static_cast<double>(scheme.stored_nodes().plane_size());
    const double staging =
        48 * std::min(std::max(plane, 0x1p20), static_cast<double>(scheme.problem.grid.size()));
    const double exchange = 8 * static_cast<double>(plan.batch) * static_cast<double>(channels(scheme));
    plan.footprint.host_bytes =
        scheme.layout.bytes() + staging + exchange + 2 * table_bytes(scheme, plan.bricks);
    const double halos = fdtd::WindowSize(scheme.layout, plan.schedule).halo_bytes(scheme.layout);
    if (device.gpu()) plan.footprint.device_bytes = plan.window_bytes;
    const bool has_tiles_on_host = !device.gpu() && plan.schedule.kind != fdtd::Kind::plain;
    plan.footprint.host_bytes += has_tiles_on_host ? plan.window_bytes : halos;
    return plan;
}

Demand demand_of(const Scheme& scheme, const Resources& resources, double output_bytes) {
    // Starting a GPU takes about a second, and a few microseconds go into each of its passes.
    const auto planes = static_cast<double>(scheme.layout.own().size());
    const double step_seconds = planes * cpu_gear(scheme, threads_of(resources)).plane_seconds;
    return {.footprint =
                [&scheme, output_bytes](const Device& device) {
                    Footprint footprint = plan_for(scheme, device).footprint;
                    footprint.host_bytes += output_bytes;
                    return footprint;
                },
            .gpu_pays = (step_seconds - 5e-6) * static_cast<double>(scheme.steps) > 1};
}

}  // namespace undula::wave
