#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "fdtd/compile.hpp"
#include "fdtd/passes.hpp"
#include "wave/rules.hpp"
#include "wave/tiling.hpp"

namespace undula::wave {
namespace {

std::string literal(const Tiling& t) {
    return fmt::format("Tiling{{{}, {}, {}, {}, {}, {}, {}, {}, {}}}", t.rank, t.reach, t.variable, t.depth,
                       t.columns, t.rows, t.lanes, t.teams, t.blocks);
}

std::string literal(const Bricking& b) {
    return fmt::format("Bricking{{{}, {}, {}, {}, {{{}, {}, {}}}}}", b.rank, b.reach, b.depth, b.layers,
                       b.core[0], b.core[1], b.core[2]);
}

template <class Real>
gpu::Kernel* build(const Device& device, const char* header, const std::string& function, const char* pass,
                   int threads, int blocks = 1) {
    return &fdtd::compile(device, {.solver = "wave",
                                   .header = header,
                                   .value_bytes = sizeof(Real),
                                   .argument = fmt::format("{}<Real>", pass),
                                   .statement = function + "(pass, reinterpret_cast<Real*>(shared))",
                                   .threads = threads,
                                   .blocks = blocks});
}

/// The kernel that applies the stencil to whole planes.
template <class Real>
class StencilKernel {
public:
    StencilKernel(const Stage<Real>& stage, const Tiling& tiling)
        : stage_(&stage),
          tiling_(tiling),
          kernel_(build<Real>(
              stage.device(), tiling.rank == 1 ? "segment.cuh" : "march.cuh",
              fmt::format("{}<Real, {}>", tiling.rank == 1 ? "segment" : "march", literal(tiling)),
              "StencilPass", tiling.threads(), tiling.blocks)) {}

    void operator()(const fdtd::Bank& from, const fdtd::Bank& to, Index level, int steps,
                    const Range& planes) {
        gpu::Launch launch{.threads = tiling_.threads(), .shared_bytes = tiling_.shared_bytes(sizeof(Real))};
        Index chunk = tiling_.lanes * tiling_.columns - 2 * steps * tiling_.reach;
        if (tiling_.rank > 1) {
            const auto& lines = stage_->scheme().lines;
            launch.blocks = ceil_div<Index>(lines[1].nodes, tiling_.core_rows()) *
                            ceil_div<Index>(lines[2].nodes, tiling_.core_columns());
            if (resident_ == 0) resident_ = kernel_->resident_blocks(launch);
            chunk = fdtd::best_chunk({.planes = planes.size(),
                                      .side_by_side = launch.blocks,
                                      .resident = resident_,
                                      .longest = tiling_.longest_march(),
                                      .lead = 2 * tiling_.halo() + 1});
        }
        launch.blocks *= ceil_div(planes.size(), chunk);
        (*kernel_)(launch, StencilPass<Real>{.from = stage_->medium(from),
                                             .to = {to[0].as<Real>(), to[1].as<Real>()},
                                             .level = level,
                                             .steps = steps,
                                             .planes = planes,
                                             .chunk = chunk,
                                             .blocks = static_cast<unsigned>(launch.blocks),
                                             .backwards = backwards_});
        backwards_ = !backwards_;
    }

private:
    const Stage<Real>* stage_;
    Tiling tiling_;
    gpu::Kernel* kernel_;
    Index resident_ = 0;
    bool backwards_ = false;
};

template <class Real>
class GpuRule final : public fdtd::PassRule {
public:
    GpuRule(Stage<Real>& stage, const Plan& plan)
        : PassRule(stage.device(), stage.scheme().layout, plan.schedule.depth, stage.scheme().rank() == 1),
          stage_(&stage),
          scheme_(&stage.scheme()),
          single_(stage, tiling_for(*scheme_, stage.device().gpu()->card(), false)) {
        const Device& device = stage.device();
        if (!scheme_->layers.empty())
            layers_ = build<Real>(device, "single_step.cuh", fmt::format("layers<Real, {}>", scheme_->reach),
                                  "LayerPass", patch_threads, sizeof(Real) == sizeof(float) ? 8 : 5);
        if (!scheme_->profiles.empty())
            profile_ = build<Real>(device, "single_step.cuh", "profile", "ProfilePass", patch_threads);
        if (!scheme_->injections.empty() || !scheme_->probes.empty())
            points_ = build<Real>(device, "single_step.cuh", "points", "PointPass", point_threads);
        if (plan.schedule.depth == 1) return;

        deep_.emplace(stage, tiling_for(*scheme_, device.gpu()->card(), true));
        bricks_ = &plan.bricks;
        if (bricks_->list.empty()) return;
        brick_ = build<Real>(device, "brick.cuh", fmt::format("brick<Real, {}>", literal(bricks_->shape)),
                             "BrickPass", bricks_->shape.threads(), 1024 / bricks_->shape.threads());
        brick_list_ = stage.keep(bricks_->list);
        brick_probes_ = stage.keep(bricks_->probes);
    }

private:
    void step(const fdtd::Bank& bank, Index level, const Range& planes) override {
        single_(bank, bank, level, 1, planes);
        if (layers_) step_layers(stage_->scene(bank), level, planes);
        if (profile_) step_profiles(stage_->scene(bank), level, planes);
        if (!points_) return;
        scheme_->lines[0].each_period(planes, [&](const Range& nodes, Index shift) {
            const PointPass<Real> pass{.scene = stage_->scene(bank),
                                       .level = level,
                                       .shift = shift,
                                       .injections = injections_on(*scheme_, nodes),
                                       .probes = probes_on(*scheme_, nodes)};
            if (const Index blocks =
                    pass.probe_blocks() + ceil_div<Index>(pass.injections.size(), point_threads))
                (*points_)({.blocks = blocks, .threads = point_threads}, pass);
        });
    }

    void step_layers(const Scene<Real>& scene, Index level, const Range& planes) {
        for (int axis = 0; axis < 3; ++axis) {
            const LayerStep<Real> low(scene, axis, 0, level, planes, scheme_->reach);
            const LayerStep<Real> high(scene, axis, 1, level, planes, scheme_->reach);
            const unsigned area = std::max(low.area, high.area);
            if (area == 0) continue;
            LayerPass<Real> pass{
                .sides = {low, high}, .axis = axis, .group_size = std::max(patch_threads / area, 1U)};
            pass.groups = ceil_div<unsigned>(std::max(low.planes, high.planes), pass.group_size);
            pass.tiles = ceil_div<unsigned>(area, patch_threads);
            (*layers_)({.blocks = Index{2} * pass.groups * pass.tiles, .threads = patch_threads}, pass);
        }
    }

    void step_profiles(const Scene<Real>& scene, Index level, const Range& planes) {
        for (int n = 0; n < scene.profile_count; ++n) {
            ProfilePass<Real> pass{
                .scene = scene, .level = level, .profile = n, .box = scene.profiles[n].box};
            pass.box[0] = pass.box[0] & planes;
            if (const auto blocks = ceil_div<Index>(pass.box.size(), patch_threads))
                (*profile_)({.blocks = blocks, .threads = patch_threads}, pass);
        }
    }

    void leap(const fdtd::Bank& from, const fdtd::Bank& to, Index level, int steps,
              const Range& planes) override {
        (*deep_)(from, to, level, steps, planes);
        if (!brick_) return;
        const Bricking& shape = bricks_->shape;
        scheme_->lines[0].each_period(planes, [&](const Range& nodes, Index shift) {
            const Range found = fdtd::places_of(bricks_->list, {nodes.begin - shape.core[0] + 1, nodes.end},
                                                [](const Brick& brick) { return brick.corner[0]; });
            if (found.empty()) return;
            BrickPass<Real> pass{.from = stage_->scene(from),
                                 .to = {to[0].as<Real>(), to[1].as<Real>()},
                                 .level = level,
                                 .steps = steps,
                                 .planes = planes,
                                 .shift = shift,
                                 .bricks = brick_list_ + found.begin,
                                 .probes = brick_probes_};
            for (const LayerPlan& layer : scheme_->layers)
                pass.memories_to[layer.axis][layer.side] = to[layer.array].as<Real>();
            (*brick_)({.blocks = found.size(),
                       .threads = shape.threads(),
                       .shared_bytes = 2 * shape.size() * int{sizeof(Real)}},
                      pass);
        });
    }

    const Stage<Real>* stage_;
    const Scheme* scheme_;
    StencilKernel<Real> single_;
    gpu::Kernel* layers_ = nullptr;
    gpu::Kernel* profile_ = nullptr;
    gpu::Kernel* points_ = nullptr;

    std::optional<StencilKernel<Real>> deep_;
    const Bricks* bricks_ = nullptr;
    gpu::Kernel* brick_ = nullptr;
    const Brick* brick_list_ = nullptr;
    const int* brick_probes_ = nullptr;
};

}  // namespace

template <class Real>
std::unique_ptr<fdtd::Rule> gpu_rule(Stage<Real>& stage, const Plan& plan) {
    return std::make_unique<GpuRule<Real>>(stage, plan);
}

template std::unique_ptr<fdtd::Rule> gpu_rule(Stage<float>&, const Plan&);
template std::unique_ptr<fdtd::Rule> gpu_rule(Stage<double>&, const Plan&);

}  // namespace undula::wave
