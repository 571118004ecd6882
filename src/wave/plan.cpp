#include "wave/plan.hpp"

#include <cmath>

#include "wave/tiling.hpp"

namespace undula::wave {
namespace {

/// The values that go to and from the kernels in each step.
double channels(const Scheme& scheme) {
    return static_cast<double>(scheme.problem.sources.size() + scheme.probes.size());
}

double table_bytes(const Scheme& scheme, const Bricks& bricks) {
    std::size_t bytes = scheme.injections.size() * sizeof(Injection) +
                        scheme.probes.size() * (sizeof(Probe) + sizeof(int)) +
                        bricks.list.size() * sizeof(Brick);
    for (const LayerPlan& layer : scheme.layers)
        bytes += 2 * memory_count * layer.box[layer.axis].size() * scheme.value_bytes;
    return static_cast<double>(bytes);
}

/// With passes of several steps, if `bricks` are given and the planner finds them worth it.
Plan plan_on_gpu(const Scheme& scheme, const Device& device, Index batch, std::optional<Bricks> bricks) {
    const gpu::Card& card = device.gpu()->card();
    const fdtd::Request& request = scheme.problem.schedule;
    std::vector gears{gpu_gear(scheme, card, tiling_for(scheme, card, false), 0)};
    if (bricks)
        gears.push_back(gpu_gear(scheme, card, tiling_for(scheme, card, true), std::ssize(bricks->list)));

    Plan plan{{}, std::move(bricks).value_or(Bricks{})};
    const bool tables_fit = table_bytes(scheme, plan.bricks) <= request.memory.value_or(INFINITY) / 16;
    fdtd::Room room(device, scheme.layout, request);
    if (tables_fit) room.other_bytes = table_bytes(scheme, plan.bricks);
    static_cast<fdtd::Plan&>(plan) = fdtd::plan_schedule(scheme.layout, gears, request, room, batch);
    plan.tables_on_device = tables_fit;
    return plan.schedule.depth == 1 && gears.size() > 1 ? plan_on_gpu(scheme, device, batch, {}) : plan;
}

}  // namespace

Plan plan_for(const Scheme& scheme, const Device& device) {
    const Index batch = scheme.longest_stretch(channels(scheme));
    Plan plan;
    if (const gpu::Context* gpu = device.gpu()) {
        const Tiling deep = tiling_for(scheme, gpu->card(), true);
        plan = plan_on_gpu(scheme, device, batch,
                           deep.depth > 1 ? find_bricks(scheme, bricking_for(scheme, deep)) : std::nullopt);
    } else {
        plan = {scheme.plan_on_cpu(device, batch)};
    }
    const double exchange = 8 * static_cast<double>(batch) * channels(scheme);
    plan.footprint = scheme.footprint(plan, device, exchange + 2 * table_bytes(scheme, plan.bricks));
    return plan;
}

fdtd::Plan Scheme::plan_on(const Device& device) const {
    return plan_for(*this, device);
}

}  // namespace undula::wave
