#include "fdtd/cache_tiles.hpp"
#include "wave/box_step.hpp"
#include "wave/rules.hpp"
#include "wave/tiling.hpp"

namespace undula::wave {
namespace {

template <class Real>
class CpuRule final : public fdtd::Rule {
public:
    CpuRule(const Stage<Real>& stage, const Plan& plan)
        : stage_(&stage),
          scheme_(&stage.scheme()),
          tiling_(cache_tiling_for(*scheme_)),
          scratch_(stage.device(), stage.device().threads() * scratch_size),
          step_box_(box_step<Real>(stage.device().instructions(), scheme_->rank(), scheme_->reach)) {
        tiling_.depth = plan.schedule.depth;
    }

    void advance(const fdtd::Window& window, const fdtd::Trapezoid& work) override {
        const Scene<Real> scene = stage_->scene(window.main);
        fdtd::advance_in_cache(tiling_, work, stage_->device().threads(), [&](const fdtd::Move& move) {
            step(scene, move.level, move.box, move.shift, scratch_.data() + move.worker * scratch_size);
        });
    }

private:
    /// The window has the box `shift` planes further on.
    void step(const Scene<Real>& scene, Index level, const Box& box, Index shift, Real* scratch) const {
        const Range probes = probes_on(*scheme_, box[0]);
        for (Index n = probes.begin; n < probes.end; ++n) {
            const Probe& probe = scene.probes[n];
            if (!box.contains(probe.anchor)) continue;
            scene.sample(probe, level) = probe.read([&](int dx, int dy, int dz) {
                return scene.anywhere(
                    level, {probe.anchor[0] + shift + dx, probe.anchor[1] + dy, probe.anchor[2] + dz});
            });
        }
        step_box_(scene, level, {{box[0] + shift, box[1], box[2]}}, scratch);

        const Range injections = injections_on(*scheme_, box[0]);
        for (Index n = injections.begin; n < injections.end; ++n) {
            Node node = scene.injections[n].node;
            if (!box.contains(node) || (n > 0 && scene.injections[n - 1].is_at(node))) continue;
            node[0] += shift;
            Real& next = scene.at(level + 1, node);
            next = scene.inject(next, scene.k_at(node), static_cast<int>(n), level);
        }
    }

    const Stage<Real>* stage_;
    const Scheme* scheme_;
    fdtd::CacheTiling tiling_;
    Buffer<Real> scratch_;
    StepBox<Real> step_box_;
};

}  // namespace

template <class Real>
std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<Real>& stage, const Plan& plan) {
    return std::make_unique<CpuRule<Real>>(stage, plan);
}

template std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<float>&, const Plan&);
template std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<double>&, const Plan&);

}  // namespace undula::wave
