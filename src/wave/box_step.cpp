#include "wave/box_step.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "wave/layer.hpp"
#include "wave/rows.hpp"

namespace undula::wave {
namespace {

template <class Real>
[[gnu::noinline]] void negate(Real* to, const Real* from, Index count) {
    std::transform(from, from + count, to, std::negate<>());
}

/// One step of a box, run by run.
template <class V, int Rank, int Reach>
class BoxStepper {
public:
    using Real = RealOf<V>;

    BoxStepper(const Scene<Real>& scene, Index level, Real* scratch)
        : scene_(scene), level_(level), scratch_(scratch) {
        std::ranges::copy(scene.scale, run_.scale);
        uniform_k_.fill(scene.uniform_k);
        run_.k = uniform_k_.data();
        run_.k_mask = scene.k.data ? ~Index{0} : 0;
        for (const auto& sides : scene.layers) has_patches_ |= sides[0].coefficients || sides[1].coefficients;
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

    /// A copy of the run at `first`, with the nodes that belong beside it.
    const Real* copy_with_neighbours(const Node& first, const Real* values) const {
        constexpr int axis = Rank == 1 ? 0 : 2;
        Real* const copy = scratch_ + run_margin;
        const Index count = run_.count;
        cover<V>(0, count, [&]<class W>(Index n) { store_lanes(copy + n, load_lanes<W>(values + n)); });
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

    /// Long rows have room between them for the images beyond their ends. Only a row's own update reads
    /// those.
    const Real* with_neighbours(const Node& first, Real* values) const {
        const Line& line = scene_.lines[2];
        const Range read = (Range{0, run_.count} + first[2]).widened(Reach);
        if (line.all().holds(read)) return values;
        const bool has_room = scene_.pitch >= line.nodes + 2 * Reach && line.nodes > Reach;
        const bool stops_short =
            (read.begin < 0 && first[2] > 0) || (read.end > line.nodes && read.end < line.nodes + Reach);
        if (!has_room || stops_short) return copy_with_neighbours(first, values);

        Real* const low = values - first[2];
        Real* const high = low + line.nodes - 1;
        const Real low_sign = line.low == fdtd::Wall::odd ? -1 : 1;
        const Real high_sign = line.high == fdtd::Wall::odd ? -1 : 1;
        for (int m = 1; m <= Reach; ++m) {
            if (read.begin < 0) low[-m] = line.periodic() ? high[1 - m] : low_sign * low[m];
            if (read.end > line.nodes) high[m] = line.periodic() ? low[m - 1] : high_sign * high[-m];
        }
        return values;
    }

    void step_line(const Node& first) {
        const Range nodes = Range{0, run_.count} + first[0];
        const Range read = nodes.widened(Reach);
        const bool are_beside =
            scene_.lines[0].all().holds(read) && current().unbroken_from(read.begin) >= read.size();
        run_.current = are_beside ? current()[first[0]] : copy_with_neighbours(first, current()[first[0]]);
        run_.next = &scene_.at(level_ + 1, first);
        if (scene_.k.data) run_.k = scene_.k[first[0]];
        apply_stencil<V, Rank, Reach>(run_);

        for (int side = 0; side < 2; ++side) {
            const LayerStep<Real> layer(scene_, 0, side, level_, nodes, Reach);
            for (int x = 0; x < layer.planes; ++x) layer.template apply<Reach, 0>(side, x, 0, 0);
        }
        for (int n = 0; n < scene_.profile_count; ++n) {
            const Range part = scene_.profiles[n].box[0] & nodes;
            for (Index x = part.begin; x < part.end; ++x) scene_.apply_profile(n, {x}, level_);
        }
    }

    /// The run that is `m` planes or rows away. One beyond a fixed wall has to be made.
    void set_beside(int axis, int m, const Real* values, bool negated) {
        if (negated) {
            Real* const copy =
                scratch_ + (1 + 2 * Reach * axis + (m < 0 ? Reach + m : Reach + m - 1)) * scratch_row;
            negate(copy, values, run_.count);
            values = copy;
        }
        run_.beside[axis][Reach + m] = values;
    }

    void step_plane(Index x, const Box& box) {
        std::array<Real*, 2 * Reach + 1> planes{};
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
                run_.current = with_neighbours(first, planes[Reach] + place);
                run_.next = next + place;
                if (k) run_.k = k + place;
                apply_stencil<V, Rank, Reach>(run_);
                if (has_patches_) complete_row(first);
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
                (axis == 2 ? apply_layer<V, Reach, true> : apply_layer<V, Reach, false>)(run_, absorbing);
            }
        }
        for (int n = 0; n < scene_.profile_count; ++n) {
            const Profile<Real>& profile = scene_.profiles[n];
            if (const Range nodes = part_in(profile.box, first); !nodes.empty()) {
                apply_profile<V>(run_, nodes, &profile.at({first[0], first[1], first[2] + nodes.begin}),
                                 profile.hard, scene_.signal(profile.source, level_));
            }
        }
    }

    const Scene<Real>& scene_;
    Index level_;
    Real* scratch_;
    std::array<Real, Lanes<V>::count> uniform_k_;
    Run<Real> run_;
    bool has_patches_ = scene_.profile_count > 0;
};

template <class V, int Rank, int Reach>
void step_box(const Scene<RealOf<V>>& scene, Index level, const Box& box, RealOf<V>* scratch) {
    Target<sizeof(V)>::run([&] { BoxStepper<V, Rank, Reach>(scene, level, scratch).step(box); });
}

template <class V, int Rank>
constexpr std::array steppers{step_box<V, Rank, 1>, step_box<V, Rank, 2>, step_box<V, Rank, 3>,
                              step_box<V, Rank, 4>};

}  // namespace

template <class Real>
StepBox<Real> box_step(InstructionSet instructions, int rank, int reach) {
    return fdtd::with_fusing_vector<Real>(instructions, [&]<class V>() {
        return std::array{steppers<V, 1>, steppers<V, 2>, steppers<V, 3>}[rank - 1][reach - 1];
    });
}

template StepBox<float> box_step(InstructionSet, int, int);
template StepBox<double> box_step(InstructionSet, int, int);

}  // namespace undula::wave
