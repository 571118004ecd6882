#include <algorithm>
#include <array>
#include <vector>

#include "fdtd/cache_tiles.hpp"
#include "wave/rows.hpp"
#include "wave/rules.hpp"
#include "wave/tiling.hpp"

namespace undula::wave {
namespace {

/// The most nodes in a run.
constexpr Index run_length = 2048;
/// Room for a run with a reach on each side, such that the run itself is aligned.
constexpr Index margin = 16;
constexpr Index scratch_row = run_length + 2 * margin;
constexpr Index scratch_size = (1 + 4 * fdtd::max_reach) * scratch_row;

/// One step of a box, run by run.
template <class V, int Rank, int Reach>
class BoxStepper {
public:
    using Real = RealOf<V>;

    BoxStepper(const Scene<Real>& scene, Index level, Real* scratch) : scene_(scene), level_(level), scratch_(scratch) {
        std::ranges::copy(scene.scale, run_.scale);
        uniform_k_.fill(scene.uniform_k);
        run_.k = uniform_k_.data();
        run_.k_mask = scene.k.data ? ~Index{0} : 0;
    }

    void step(const Box& box) {
        if constexpr (Rank == 1) {
            for (Node node{box[0].begin}; node[0] < box[0].end; node[0] += run_.count) {
                run_.count = std::min({box[0].end - node[0], run_length, current().unbroken_from(node[0])});
                step_line(node);
            }
        } else {
            for (Index x = box[0].begin; x < box[0].end; ++x) step_plane(x, box);
        }
    }

private:
    const Planes<Real>& current() const { return scene_.u[level_ & 1]; }

    /// The run at `first`, or a copy of it if the nodes beside it are not those beside it in memory.
    const Real* with_neighbours(const Node& first, const Real* values, bool are_beside) const {
        if (are_beside) return values;
        constexpr int axis = Rank == 1 ? 0 : 2;
        Real* const copy = scratch_ + margin;
        const Index count = run_.count;
        cover<V>(0, count, [&]<class W>(Index n) { store(copy + n, load<W>(values + n)); });
        const auto beside = [&](Index m) {
            const Image image = scene_.image(axis, first[axis] + m);
            const Real value = Rank == 1 ? *current()[image.node] : values[image.node - first[axis]];
            return image.negated ? -value : value;
        };
        for (int m = 0; m < Reach; ++m) {
            copy[-1 - m] = beside(-1 - m);
            copy[count + m] = beside(count + m);
        }
        return copy;
    }

    void step_line(const Node& first) {
        const Range nodes = Range{0, run_.count} + first[0];
        const Range read = nodes.widened(Reach);
        const bool are_beside = (read & scene_.lines[0].all()).size() == read.size() && current().unbroken_from(read.begin) >= read.size();
        run_.current = with_neighbours(first, current()[first[0]], are_beside);
        run_.next = &scene_.at(level_ + 1, first);
        if (scene_.k.data) run_.k = scene_.k[first[0]];
        apply_stencil<V, Rank, Reach>(run_);

        Range patched{nodes.end, nodes.begin};
        const auto include = [&](const Range& patch) {
            if (const Range part = patch & nodes; !part.empty()) patched = {std::min(patched.begin, part.begin), std::max(patched.end, part.end)};
        };
        for (const Layer<Real>& layer : scene_.layers[0]) include(layer.box[0]);
        for (int n = 0; n < scene_.profile_count; ++n) include(scene_.profiles[n].box[0]);
        for (Index x = patched.begin; x < patched.end; ++x) scene_.template complete<Reach>({x}, level_);
    }

    /// The run that is `m` planes or rows away. One beyond a fixed wall has to be made.
    void set_beside(int axis, int m, const Real* values, bool negated) {
        if (negated) {
            Real* const copy = scratch_ + (1 + 2 * Reach * axis + (m < 0 ? Reach + m : Reach + m - 1)) * scratch_row;
            cover<V>(0, run_.count, [&]<class W>(Index n) { store(copy + n, -load<W>(values + n)); });
            values = copy;
        }
        run_.beside[axis][Reach + m] = values;
    }

    void step_plane(Index x, const Box& box) {
        std::array<const Real*, 2 * Reach + 1> planes{};
        std::array<bool, 2 * Reach + 1> negated{};
        for (int m = -Reach; m <= Reach; ++m) {
            const Image image = scene_.image(0, x + m);
            planes[Reach + m] = current()[image.node];
            negated[Reach + m] = image.negated;
        }
        Real* const next = scene_.u[~level_ & 1][x];
        const Real* const k = scene_.k.data ? scene_.k[x] : nullptr;

        for (Node first{x, box[1].begin}; first[1] < box[1].end; ++first[1]) {
            for (first[2] = box[2].begin; first[2] < box[2].end; first[2] += run_.count) {
                run_.count = std::min(box[2].end - first[2], run_length);
                const Index place = scene_.place_of(first);
                UNDULA_UNROLL
                for (int m = -Reach; m <= Reach; ++m) {
                    set_beside(0, m, planes[Reach + m] + place, negated[Reach + m]);
                    if constexpr (Rank == 3) {
                        const Image row = scene_.lines[1].fold(first[1] + m);
                        set_beside(1, m, planes[Reach] + row.node * scene_.pitch + first[2], row.negated);
                    }
                }
                const bool are_beside = first[2] >= Reach && first[2] + run_.count + Reach <= scene_.lines[2].nodes;
                run_.current = with_neighbours(first, planes[Reach] + place, are_beside);
                run_.next = next + place;
                if (k) run_.k = k + place;
                apply_stencil<V, Rank, Reach>(run_);
                complete_row(first);
            }
        }
    }

    /// The nodes of the run that lie in a box, counted from its first.
    Range part_in(const Box& box, const Node& first) const {
        if (!box[0].contains(first[0]) || !box[1].contains(first[1])) return {};
        return (box[2] + -first[2]) & Range{0, run_.count};
    }

    void complete_row(const Node& first) {
        for (int axis = 0; axis < 3; ++axis) {
            for (const Layer<Real>& layer : scene_.layers[axis]) {
                const Range nodes = part_in(layer.box, first);
                if (nodes.empty()) continue;
                const Node node{first[0], first[1], first[2] + nodes.begin};
                const Absorbing<Real> absorbing{.nodes = nodes,
                                                .axis = axis,
                                                .memories = &layer.at(node),
                                                .memory_stride = layer.box.plane_size(),
                                                .coefficients = &layer.coefficient(axis, node, 0),
                                                .coefficient_stride = layer.box[axis].size()};
                if (axis == 2) {
                    apply_layer<V, Reach, true>(run_, absorbing);
                } else {
                    apply_layer<V, Reach, false>(run_, absorbing);
                }
            }
        }
        for (int n = 0; n < scene_.profile_count; ++n) {
            const Profile<Real>& profile = scene_.profiles[n];
            if (const Range nodes = part_in(profile.box, first); !nodes.empty()) {
                apply_profile<V>(run_, nodes, &profile.at({first[0], first[1], first[2] + nodes.begin}), profile.hard,
                                 scene_.signal(profile.source, level_));
            }
        }
    }

    const Scene<Real>& scene_;
    Index level_;
    Real* scratch_;
    std::array<Real, Lanes<V>::count> uniform_k_;
    Run<Real> run_;
};

template <class Real>
using StepBox = void (*)(const Scene<Real>&, Index level, const Box&, Real* scratch);

template <class V, int Rank, int Reach>
void step_box(const Scene<RealOf<V>>& scene, Index level, const Box& box, RealOf<V>* scratch) {
    Target<sizeof(V)>::run([&] { BoxStepper<V, Rank, Reach>(scene, level, scratch).step(box); });
}

template <class V, int Rank>
constexpr std::array steppers{step_box<V, Rank, 1>, step_box<V, Rank, 2>, step_box<V, Rank, 3>, step_box<V, Rank, 4>};

template <class Real>
class CpuRule final : public fdtd::Rule {
public:
    CpuRule(const Stage<Real>& stage, const Plan& plan)
        : stage_(&stage),
          scheme_(&stage.scheme()),
          tiling_(cache_tiling_for(*scheme_)),
          scratch_(stage.device(), stage.device().threads() * scratch_size),
          step_box_(with_vector<Real>(stage.device().instructions(), [&]<class V>() {
              return std::array{steppers<V, 1>, steppers<V, 2>, steppers<V, 3>}[scheme_->rank() - 1][scheme_->reach - 1];
          })) {
        tiling_.depth = plan.schedule.depth;
    }

    void advance(const fdtd::Window& window, const fdtd::Trapezoid& work) override {
        const Scene<Real> scene = stage_->scene(window.main);
        fdtd::advance_in_cache(tiling_, work, stage_->device().threads(), [&](Index level, const Box& box, Index shift, int worker) {
            step(scene, level, box, shift, scratch_.data() + worker * scratch_size);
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
                return scene.anywhere(level, {probe.anchor[0] + shift + dx, probe.anchor[1] + dy, probe.anchor[2] + dz});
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
