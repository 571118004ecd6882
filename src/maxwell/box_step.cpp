#include "maxwell/box_step.hpp"

#include <algorithm>
#include <array>

#include "maxwell/rows.hpp"

namespace undula::maxwell {
namespace {

/// Half a step of a box, run by run.
template <class V, Kind K, int Rank>
class BoxStepper {
public:
    using Real = RealOf<V>;

    BoxStepper(const Scene<Real>& scene, std::span<const Range> stretches, Polarising<Real>* room_for_poles)
        : scene_(scene), stretches_(stretches), poles_(room_for_poles) {
        run_.gain.uniform = scene.medium.uniform[K];
        run_.keep.uniform = scene.medium.uniform[keeping];
    }

    void step(const Box& box, Index shift) {
        const Range planes = box[0] + shift;
        for (Index x = planes.begin; x < planes.end;) {
            enter_plane(x);
            if constexpr (Rank == 1) {
                x += step_line(x, std::min(planes.end - x, alike_from(x, shift)));
            } else {
                for (Index y = box[1].begin; y < box[1].end; ++y) step_row({x, y, 0}, box[2]);
                ++x;
            }
        }
    }

private:
    static constexpr int forwards = K == magnetic ? 1 : -1;

    void step_row(Node node, const Range& columns) {
        enter_axis<0>(node);
        if constexpr (Rank == 3) enter_axis<1>(node);
        for (const Range& stretch : stretches_) {
            const Range nodes = stretch & columns;
            if (nodes.empty()) continue;
            node[2] = nodes.begin;
            enter_axis<Rank - 1>(node);
            enter_poles(node);
            update_run<V, K>(run_, nodes + node[1] * scene_.pitch);
        }
    }

    /// In 1D a run goes across the planes, and the parts of a patch do not lie in rows.
    Index step_line(Index x, Index count) {
        enter_axis<0>({x});
        enter_poles({x});
        if (run_.has_patches()) {
            update_run<Real, K>(run_, {0, count});
        } else {
            update_run<V, K>(run_, {0, count});
        }
        return count;
    }

    /// In 1D: how many nodes from `x` on are alike, and follow one another in every ring.
    Index alike_from(Index x, Index shift) const {
        const auto stretch = std::ranges::upper_bound(stretches_, x - shift, {}, &Range::end);
        Index count =
            std::min({stretch->end + shift - x, scene_.from.ring.unbroken_from(x),
                      scene_.medium.ring.unbroken_from(x), scene_.from.ring.unbroken_from(x + forwards)});
        if (const int side = scene_.side_at(0, x); side >= 0)
            count = std::min(count, scene_.layers[0][side].values.unbroken_from(x));
        for (const Pole<Real>& pole : std::span(scene_.poles, scene_.pole_count)) {
            if (pole.box[0].contains(x)) count = std::min(count, pole.values.unbroken_from(x));
        }
        return count;
    }

    void enter_plane(Index x) {
        const Index plane = scene_.from.offset(x);
        const Index in_medium = scene_.medium.offset(x);
        const auto row_of = [&](int n) {
            return scene_.medium.arrays[n] ? scene_.medium.arrays[n] + in_medium : nullptr;
        };
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) {
            run_.field[c] = scene_.from.arrays[3 * K + c] + plane;
            run_.other[c] = scene_.from.arrays[3 * (1 - K) + c] + plane;
            run_.gain.rows[c] = row_of(3 * K + c);
            run_.keep.rows[c] = row_of(3 * keeping + c);
        }
        to_next_plane_ = scene_.from.offset(x + forwards) - plane;
    }

    /// Beyond a wall a node is its own neighbour, which for H has no scale anyway.
    template <int A>
    void enter_axis(const Node& node) {
        constexpr int axis = memory_axis(Rank, A);
        const Index last = scene_.lines[axis].nodes - 1;
        const Index nodes = node[axis] == (K == magnetic ? last : 0) ? -forwards * last : forwards;
        const bool looks_out = scene_.looks_out(K, axis, node[axis]);
        Slope<Real>& slope = run_.slopes[A];
        slope.beside = looks_out ? 0 : (axis == 0 ? to_next_plane_ : nodes * (axis == 1 ? scene_.pitch : 1));
        slope.weight = looks_out ? 0 : 1;
        slope.scale = scene_.scale_at(K, axis, node[axis]);
        slope.memories.values = nullptr;

        const int side = scene_.side_at(axis, node[axis]);
        if (side < 0) return;
        const Layer<Real>& layer = scene_.layers[axis][side];
        const Index depth = node[axis] - layer.box[axis].begin;
        slope.memories = strand_of(layer.box, layer.values, node, 2 * K);
        slope.keeps = layer.keeps(K) + depth;
        slope.gains = layer.gains(K) + depth;
    }

    void enter_poles(const Node& node) {
        std::size_t count = 0;
        for (const Pole<Real>& pole : std::span(scene_.poles, K == electric ? scene_.pole_count : 0)) {
            if (pole.box.contains(node))
                poles_[count++] = {strand_of(pole.box, pole.values, node, 0),
                                   strand_of(pole.box, pole.strengths, node, 0), pole.oscillator};
        }
        run_.poles = {poles_, count};
    }

    Strand<Real> strand_of(const Box& box, const Planes<Real>& planes, const Node& node,
                           int first_part) const {
        return {.values = planes[node[0]] + first_part * box.plane_size() + box.place_of(node),
                .first = node[1] * scene_.pitch + node[2],
                .part = box.plane_size(),
                .step = Rank == 1 ? planes.stride : 1};
    }

    const Scene<Real>& scene_;
    std::span<const Range> stretches_;
    Polarising<Real>* poles_;
    Run<Real, Rank> run_;
    Index to_next_plane_ = 0;
};

template <class V, Kind K, int Rank>
void step_box(const Scene<RealOf<V>>& scene, std::span<const Range> stretches, const Box& box, Index shift) {
    thread_local std::array<Polarising<RealOf<V>>, max_poles> poles;  // too large to clear for each box
    Polarising<RealOf<V>>* const room = poles.data();
    Target<sizeof(V)>::run([&] { BoxStepper<V, K, Rank>(scene, stretches, room).step(box, shift); });
}

template <class V, int Rank>
constexpr std::array halves{step_box<V, electric, Rank>, step_box<V, magnetic, Rank>};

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
    : halves_(fdtd::with_fusing_vector<Real>(instructions,
                                             [&]<class V>() {
                                                 return std::array{halves<V, 1>, halves<V, 2>,
                                                                   halves<V, 3>}[scheme.rank() - 1];
                                             })),
      stretches_{stretches_of(scheme, electric), stretches_of(scheme, magnetic)} {}

template class BoxStep<float>;
template class BoxStep<double>;

}  // namespace undula::maxwell
