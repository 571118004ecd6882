#include "maxwell/box_step.hpp"

#include <algorithm>
#include <array>

#include "maxwell/rows.hpp"

namespace undula::maxwell {
namespace {

/// Half a step of a box, run by run. In 2D and 3D a run's nodes count from the start of its row.
template <class V, Kind K>
class BoxStepper {
public:
    using Real = RealOf<V>;

    BoxStepper(const BoxStep<Real>& plan, const Scene<Real>& scene, Extras<Real>& extras)
        : plan_(plan), scene_(scene), extras_(extras) {
        run_.rank = scene.rank;
        for (int c = 0; c < 3; ++c) {
            run_.gain[c] = {uniform_gain_.data(), scene.medium.arrays[3 * K] ? ~Index{0} : 0};
            run_.keep[c] = {uniform_keep_.data(), scene.medium.arrays[Medium<Real>::keep] ? ~Index{0} : 0};
        }
        uniform_gain_.fill(scene.medium.uniform[K]);
        uniform_keep_.fill(scene.medium.uniform[2]);
        for (auto& layer : extras.layers) layer.memories.values = nullptr;
    }

    void step(const Box& box, Index shift) {
        const int last = scene_.rank - 1;
        for (Node node{box[0].begin + shift}; node[0] < box[0].end + shift;) {
            const Index planes = last == 0 ? line_from(node[0], box[0].end + shift, shift) : 1;
            enter_plane(node[0]);
            for (node[1] = box[1].begin; node[1] < box[1].end; ++node[1]) {
                node[2] = 0;
                enter_row(node);
                for (const Range& stretch : last == 0 ? whole_ : std::span<const Range>(plan_.stretches(K))) {
                    const Range nodes = last == 0 ? Range{0, planes} : stretch & box[2];
                    if (nodes.empty()) continue;
                    if (last > 0) {
                        node[2] = nodes.begin;
                        enter_stretch(node);
                    }
                    enter_poles(node);
                    // A line's patches do not lie in rows.
                    const Index piece = last == 0 && !extras_.is_empty() ? 1 : nodes.size();
                    for (Index n = nodes.begin; n < nodes.end; n += piece)
                        update_run<V, K>(run_, extras_, {n, n + piece});
                }
            }
            node[0] += planes;
        }
    }

private:
    static constexpr int other = 3 * (1 - K);
    static constexpr int forwards = K == magnetic ? 1 : -1;
    static constexpr std::array<Range, 1> one_stretch{};

    /// In 1D: how many nodes from `x` on are alike, and follow one another in every ring.
    Index line_from(Index x, Index end, Index shift) const {
        const auto stretch = std::ranges::upper_bound(plan_.stretches(K), x - shift, {}, &Range::end);
        Index count =
            std::min({end - x, stretch->end + shift - x, scene_.from.ring.unbroken_from(x),
                      scene_.medium.ring.unbroken_from(x), scene_.from.ring.unbroken_from(x + forwards)});
        if (const int side = scene_.side_at(0, x); side >= 0)
            count = std::min(count, scene_.layers[0][side].values.unbroken_from(x));
        for (const Pole<Real>& pole : std::span(scene_.poles, scene_.pole_count)) {
            if (pole.box[0].contains(x)) count = std::min(count, pole.values.unbroken_from(x));
        }
        return count;
    }

    void enter_plane(Index x) {
        plane_ = scene_.from.offset(x);
        medium_plane_ = scene_.medium.offset(x);
        next_plane_ = scene_.from.offset(x + forwards);
    }

    void enter_row(const Node& node) {
        const Index place = node[1] * scene_.pitch;
        row_ = plane_ + place;
        for (int c = 0; c < 3; ++c) {
            run_.field[c] = scene_.from.arrays[3 * K + c] + row_;
            run_.other[c] = scene_.from.arrays[other + c] + row_;
            if (run_.gain[c].mask != 0)
                run_.gain[c].values = scene_.medium.arrays[3 * K + c] + medium_plane_ + place;
            if (K == electric && run_.keep[c].mask != 0)
                run_.keep[c].values = scene_.medium.arrays[Medium<Real>::keep + c] + medium_plane_ + place;
        }
        enter_axis(0, 0, node, next_plane_ + place);
        if (scene_.rank == 3) enter_axis(1, 1, node, plane_ + next_along(1, node[1]) * scene_.pitch);
    }

    void enter_stretch(const Node& node) {
        enter_axis(scene_.rank - 1, 2, node, row_ + next_along(2, node[2]) - node[2]);
    }

    Index next_along(int axis, Index node) const {
        const Index last = scene_.lines[axis].nodes - 1;
        return node == (K == magnetic ? last : 0) ? last - node : node + forwards;
    }

    /// `beside` is the offset of the row whose nodes lie beside the run's.
    void enter_axis(int a, int axis, const Node& node, Index beside) {
        const bool looks_out = scene_.looks_out(K, axis, node[axis]);
        for (int m = 0; m < 2; ++m)
            run_.beside[a][m] = looks_out ? plan_.zeros() : scene_.from.arrays[other + across(a, m)] + beside;
        run_.scale[a] = scene_.scale_at(K, axis, node[axis]);

        const int side = scene_.side_at(axis, node[axis]);
        extras_.layers[a].memories.values = nullptr;
        if (side < 0) return;
        const Layer<Real>& layer = scene_.layers[axis][side];
        const Index depth = node[axis] - layer.box[axis].begin;
        extras_.layers[a] = {strand_of(layer.box, layer.values, node, 2 * K), layer.keeps(K, axis) + depth,
                             layer.gains(K, axis) + depth};
    }

    void enter_poles(const Node& node) {
        extras_.pole_count = 0;
        for (const Pole<Real>& pole : std::span(scene_.poles, K == electric ? scene_.pole_count : 0)) {
            if (pole.box.contains(node))
                extras_.poles[extras_.pole_count++] = {strand_of(pole.box, pole.values, node, 0),
                                                       strand_of(pole.box, pole.strengths, node, 0),
                                                       pole.oscillator};
        }
    }

    Strand<Real> strand_of(const Box& box, const Planes<Real>& planes, const Node& node,
                           int first_part) const {
        return {.values = planes[node[0]] + first_part * box.plane_size() + box.place_of(node),
                .first = node[2],
                .part = box.plane_size(),
                .step = scene_.rank == 1 ? planes.stride : 1};
    }

    const BoxStep<Real>& plan_;
    const Scene<Real>& scene_;
    Extras<Real>& extras_;
    std::span<const Range> whole_ = one_stretch;
    Run<Real> run_;
    std::array<Real, Lanes<V>::count> uniform_gain_;
    std::array<Real, Lanes<V>::count> uniform_keep_;
    Index plane_ = 0;
    Index next_plane_ = 0;
    Index medium_plane_ = 0;
    Index row_ = 0;
};

template <class V, Kind K>
void step_box(const BoxStep<RealOf<V>>& plan, const Scene<RealOf<V>>& scene, const Box& box, Index shift) {
    thread_local Extras<RealOf<V>> extras;  // too large to clear for each box
    Extras<RealOf<V>>* const scratch = &extras;
    Target<sizeof(V)>::run([&] { BoxStepper<V, K>(plan, scene, *scratch).step(box, shift); });
}

/// The node at an end has a stretch of its own if it looks beyond that end, or has another scale.
std::vector<Range> stretches_of(const Scheme& scheme, Kind kind) {
    const int axis = memory_axis(scheme.rank(), scheme.rank() - 1);
    const Line& line = scheme.lines[axis];
    std::vector<Index> cuts{0, line.nodes};
    if (kind == electric) cuts.push_back(1);
    if (kind == magnetic || !line.periodic()) cuts.push_back(line.nodes - 1);
    for (const LayerPlan& layer : scheme.layers)
        cuts.insert(cuts.end(), {layer.box[axis].begin, layer.box[axis].end});
    for (const PolePlan& pole : scheme.poles) {
        if (kind == electric) cuts.insert(cuts.end(), {pole.box[axis].begin, pole.box[axis].end});
    }
    std::ranges::sort(cuts);
    std::vector<Range> stretches;
    for (std::size_t n = 1; n < cuts.size(); ++n) {
        if (cuts[n] > cuts[n - 1]) stretches.push_back({cuts[n - 1], cuts[n]});
    }
    return stretches;
}

}  // namespace

template <class Real>
BoxStep<Real>::BoxStep(const Scheme& scheme, InstructionSet instructions)
    : halves_(fdtd::with_fusing_vector<Real>(
          instructions, []<class V>() { return std::array{step_box<V, electric>, step_box<V, magnetic>}; })),
      stretches_{stretches_of(scheme, electric), stretches_of(scheme, magnetic)},
      zeros_(scheme.lines[2].nodes) {}

template class BoxStep<float>;
template class BoxStep<double>;

}  // namespace undula::maxwell
