#include "maxwell/box_step.hpp"
#include "maxwell/plan.hpp"
#include "maxwell/rules.hpp"

namespace undula::maxwell {
namespace {

template <class Real>
class CpuRule final : public fdtd::Rule {
public:
    CpuRule(const Stage<Real>& stage, const fdtd::Schedule& schedule)
        : stage_(&stage),
          tiling_(cache_tiling_for(stage.scheme())),
          step_(stage.scheme(), stage.device().instructions()) {
        tiling_.depth = schedule.depth;
    }

    void advance(const fdtd::Window& window, const fdtd::Trapezoid& work) override {
        const Scene<Real> scene = stage_->scene(window.main, window.main);
        const auto each = [](const auto& body) {
            for (Index n = 0; n < body.count; ++n) body(n);
        };
        fdtd::advance_in_cache(tiling_, work, stage_->device().threads(), [&](const fdtd::Move& move) {
            const typename Stage<Real>::Part part{scene, window.main, move.level, move.box, move.shift};
            if (move.is_leading) stage_->open_step(part, each);
            step_(scene, move.is_leading ? magnetic : electric, move.box, move.shift);
            if (!move.is_leading) stage_->close_step(part, each);
        });
    }

private:
    const Stage<Real>* stage_;
    fdtd::CacheTiling tiling_;
    BoxStep<Real> step_;
};

}  // namespace

template <class Real>
std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<Real>& stage, const fdtd::Schedule& schedule) {
    return std::make_unique<CpuRule<Real>>(stage, schedule);
}

template std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<float>&, const fdtd::Schedule&);
template std::unique_ptr<fdtd::Rule> cpu_rule(const Stage<double>&, const fdtd::Schedule&);

}  // namespace undula::maxwell
