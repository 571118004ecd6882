#include <array>

#include "fdtd/passes.hpp"
#include "maxwell/plan.hpp"
#include "maxwell/rules.hpp"

namespace undula::maxwell {
namespace {

/// In planes. A longer one is slower on an H100.
constexpr Index longest_march = 24;

/// With a spare bank, steps go there and back in one pass each. Without one, and for an odd step, each half
/// is a pass in place. Either leaves standing the plane below a tile, as the next tile's same step needs it.
template <class Real>
class GpuRule final : public fdtd::Rule {
public:
    GpuRule(const Stage<Real>& stage, const fdtd::Schedule& schedule)
        : stage_(&stage), scheme_(&stage.scheme()), build_(build_for(*scheme_)) {
        const Device& device = stage.device();
        const Problem& problem = scheme_->problem;
        for (const Kind kind : {electric, magnetic})
            halves_[kind] = &half_step_kernel(device, build_, sizeof(Real), kind);
        if (schedule.has_spare) march_ = &march_kernel(device, build_, sizeof(Real));
        if (scheme_->takes_spectra()) sampling_ = {device, "Sampling<Real>", sizeof(Real)};
        if (problem.sources.size() > scheme_->profiles.size())
            injecting_ = {device, "Injecting<Real>", sizeof(Real)};
        if (!scheme_->profiles.empty()) driving_ = {device, "Driving<Real>", sizeof(Real)};
    }

    void advance(const fdtd::Window& window, const fdtd::Trapezoid& work) override {
        const Index in_place = march_ ? work.steps % 2 : work.steps;
        std::array passes{Pass<Real>{.scene = stage_->scene(window.main, window.main)}, Pass<Real>{}};
        for (Index s = 0; s < work.steps; ++s) {
            if (s == in_place)
                passes = {{{.scene = stage_->scene(window.main, window.spare)},
                           {.scene = stage_->scene(window.spare, window.main)}}};
            Pass<Real>& pass = passes[s < in_place ? 0 : (s - in_place) % 2];
            const Range leading = work.leading_planes(s + 1);
            const Range planes = work.planes(s + 1);
            each_part(pass, window, work.level + s, leading,
                      [&](const auto& part) { stage_->open_step(part, *this); });
            if (s < in_place) {
                half_step(magnetic, pass, leading);
                half_step(electric, pass, planes);
            } else {
                march(pass, planes);
            }
            each_part(pass, window, work.level + s, planes,
                      [&](const auto& part) { stage_->close_step(part, *this); });
        }
    }

    void operator()(const Sampling<Real>& body) const { sampling_(body); }
    void operator()(const Injecting<Real>& body) const { injecting_(body); }
    void operator()(const Driving<Real>& body) const { driving_(body); }

private:
    template <class Use>
    void each_part(const Pass<Real>& pass, const fdtd::Window& window, Index level, const Range& planes,
                   const Use& use) const {
        const auto& lines = scheme_->lines;
        lines[0].each_period(planes, [&](const Range& nodes, Index shift) {
            use(typename Stage<Real>::Part{
                pass.scene, window.main, level, {{nodes, lines[1].all(), lines[2].all()}}, shift});
        });
    }

    void half_step(Kind kind, Pass<Real>& pass, const Range& planes) const {
        if (planes.empty()) return;
        pass.planes = planes;
        (*halves_[kind])(
            {.blocks = ceil_div<Index>(planes.size() * scheme_->stored_nodes().plane_size(), item_threads),
             .threads = item_threads},
            pass);
    }

    void march(Pass<Real>& pass, const Range& planes) {
        if (planes.empty()) return;
        gpu::Launch launch{.blocks = blocks_in_plane(*scheme_, build_),
                           .threads = build_.threads(),
                           .shared_bytes = build_.shared_values() * int{sizeof(Real)}};
        if (resident_ == 0) resident_ = march_->resident_blocks(launch);
        pass.planes = planes;
        pass.chunk = fdtd::best_chunk({.planes = planes.size(),
                                       .side_by_side = launch.blocks,
                                       .resident = resident_,
                                       .longest = longest_march,
                                       .lead = 2});
        launch.blocks *= ceil_div(planes.size(), pass.chunk);
        (*march_)(launch, pass);
    }

    const Stage<Real>* stage_;
    const Scheme* scheme_;
    Build build_;
    std::array<gpu::Kernel*, 2> halves_{};
    gpu::Kernel* march_ = nullptr;
    Index resident_ = 0;
    ItemKernel sampling_;
    ItemKernel injecting_;
    ItemKernel driving_;
};

}  // namespace

template <class Real>
std::unique_ptr<fdtd::Rule> gpu_rule(const Stage<Real>& stage, const fdtd::Schedule& schedule) {
    return std::make_unique<GpuRule<Real>>(stage, schedule);
}

template std::unique_ptr<fdtd::Rule> gpu_rule(const Stage<float>&, const fdtd::Schedule&);
template std::unique_ptr<fdtd::Rule> gpu_rule(const Stage<double>&, const fdtd::Schedule&);

}  // namespace undula::maxwell
