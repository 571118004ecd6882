#include "wave/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/cadence.hpp"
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
    if (problem.timing.until_decayed) steps = std::min(steps, decay_interval(scheme));
    return std::min(steps, scheme.steps);
}

double table_bytes(const Scheme& scheme, const Bricks& bricks) {
    std::size_t bytes = scheme.injections.size() * sizeof(Injection) + scheme.probes.size() * (sizeof(Probe) + sizeof(int)) +
                        bricks.list.size() * sizeof(Brick);
    for (const LayerPlan& layer : scheme.layers) bytes += layer.coefficients.size() * scheme.value_bytes;
    return static_cast<double>(bytes);
}

}  // namespace

Index decay_interval(const Scheme& scheme) {
    const Shape shape = scheme.problem.grid.shape();
    return 32 * ceil_div<Index>(*std::ranges::max_element(shape), 256);
}

Plan plan_for(const Scheme& scheme, const Device& device) {
    Plan plan{.batch = longest_stretch(scheme)};
    fdtd::Room room(device, scheme.layout);
    fdtd::Request request = scheme.problem.schedule;
    if (request.width) request.width = std::min(*request.width, scheme.lines[0].nodes);

    std::vector<fdtd::Gear> gears;
    if (const gpu::Context* gpu = device.gpu()) {
        gears.push_back(gpu_gear(scheme, gpu->card(), tiling_for(scheme, gpu->card(), false), 0));
        const Tiling deep = tiling_for(scheme, gpu->card(), true);
        if (auto bricks = deep.depth > 1 ? find_bricks(scheme, bricking_for(scheme, deep)) : std::nullopt) {
            plan.bricks = std::move(*bricks);
            gears.push_back(gpu_gear(scheme, gpu->card(), deep, std::ssize(plan.bricks.list)));
        }
        plan.tables_on_device = table_bytes(scheme, plan.bricks) <= request.memory.value_or(INFINITY) / 16;
        if (plan.tables_on_device) room.other_bytes = table_bytes(scheme, plan.bricks);
    } else {
        gears.push_back(cpu_gear(scheme, device.threads()));
    }
    static_cast<fdtd::Plan&>(plan) = fdtd::plan_schedule(scheme.layout, gears, request, room, plan.batch);

    const auto plane = static_cast<double>(scheme.stored_nodes().plane_size());
    const double staging = 48 * std::min(std::max(plane, 0x1p20), static_cast<double>(scheme.problem.grid.size()));
    const double exchange = 8 * static_cast<double>(plan.batch) * static_cast<double>(channels(scheme));
    const double home = scheme.layout.bytes() * static_cast<double>(fdtd::WindowSize(scheme.layout, plan.schedule).swept.size()) /
                        static_cast<double>(scheme.lines[0].nodes);
    plan.footprint.host_bytes = home + staging + exchange + 2 * table_bytes(scheme, plan.bricks);
    if (device.gpu()) {
        plan.footprint.device_bytes = plan.window_bytes;
    } else if (plan.schedule.kind != fdtd::Kind::plain) {
        plan.footprint.host_bytes += plan.window_bytes;
    }
    return plan;
}

Demand demand_of(const Scheme& scheme, const Resources& resources, double output_bytes) {
    // Starting a GPU takes about a second, and a few microseconds go into each of its passes.
    const auto planes = static_cast<double>(scheme.lines[0].nodes);
    const double step_seconds = planes * cpu_gear(scheme, threads_of(resources)).plane_seconds;
    return {.footprint = [&scheme, output_bytes](const Device& device) {
                Footprint footprint = plan_for(scheme, device).footprint;
                footprint.host_bytes += output_bytes;
                return footprint;
            },
            .gpu_pays = (step_seconds - 5e-6) * static_cast<double>(scheme.steps) > 1};
}

}  // namespace undula::wave
