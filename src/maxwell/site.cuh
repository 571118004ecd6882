// A GPU thread's place in the planes, and the update of the nodes there.
#pragma once

#include "maxwell/launch.hpp"

namespace undula::maxwell {

/// By axis, a value for each of the components across it: their differences, or a layer's memories of those.
template <class Real>
using Differences = Tuple<Pair<Real>, 3>;

/// Where a plane lies in the rings of the arrays that cover all planes.
template <class Slot>
struct Slots {
    Slot from = 0;
    Slot to = 0;
    Slot medium = 0;

    template <class Scene>
    __device__ __forceinline__ static Slots of(const Scene& scene, Index x) {
        return {static_cast<Slot>(scene.from.ring.slot(x)), static_cast<Slot>(scene.to.ring.slot(x)),
                static_cast<Slot>(scene.medium.ring.slot(x))};
    }
    template <class Scene>
    __device__ __forceinline__ Slots next(const Scene& scene) const {
        const auto after = [](Slot slot, const auto& bundle) {
            return slot + 1 == static_cast<Slot>(bundle.ring.capacity) ? 0 : slot + 1;
        };
        return {after(from, scene.from), after(to, scene.to), after(medium, scene.medium)};
    }
};

/// A `Slot` of 32 bits saves many instructions, and only a line can have more planes on a card than that
/// counts.
template <class Real, Build B, class Slot>
class Site {
public:
    __device__ __forceinline__ Site(const Scene<Real, B.poles>& scene, int row, int column)
        : scene_(scene), node_{0, row, column}, place_(row * scene.pitch + column) {
        UNDULA_UNROLL
        for (int a = 1; a < B.rank; ++a) enter_axis(a);
    }

    /// Nothing else changes where it `is_like_the_last`.
    __device__ __forceinline__ void enter_plane(Index x, const Slots<Slot>& slots,
                                                bool is_like_the_last = false) {
        node_[0] = x;
        slots_ = slots;
        if (!is_like_the_last) enter_axis(0);
    }

    /// The node's place in the arrays that a step reads, and in the medium's.
    __device__ __forceinline__ Index offset(Slot slot) const {
        return Index{slot} * static_cast<unsigned>(scene_.from.ring.stride) + place_;
    }

    /// From the node to the next or the last along y or z. Beyond a wall that is the node at the other end,
    /// where H is 0, and E has no weight.
    __device__ __forceinline__ int beside(int a, int step) const {
        const int axis = memory_axis(B.rank, a);
        const auto last = static_cast<int>(scene_.lines[axis].nodes) - 1;
        const int nodes = node_[axis] == (step > 0 ? last : 0) ? -step * last : step;
        return nodes * (axis == 1 ? scene_.pitch : 1);
    }

    __device__ __forceinline__ Triple<Real> load(Kind kind, Slot slot) const {
        Triple<Real> field;
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) field[c] = scene_.from.arrays[3 * kind + c][offset(slot)];
        return field;
    }

    __device__ __forceinline__ Pair<Real> load_across(Kind kind, int a, Slot slot, int shift = 0) const {
        return {{scene_.from.arrays[3 * kind + across(a, 0)][offset(slot) + shift],
                 scene_.from.arrays[3 * kind + across(a, 1)][offset(slot) + shift]}};
    }

    __device__ __forceinline__ void store(Kind kind, const Triple<Real>& field) const {
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) scene_.to.arrays[3 * kind + c][offset(slots_.to)] = field[c];
    }

    /// One of the medium's three kinds of them.
    __device__ __forceinline__ Triple<Real> coefficients(int which) const {
        Triple<Real> values;
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c)
            values[c] = B.varies[which] ? scene_.medium.arrays[3 * which + c][offset(slots_.medium)]
                                        : scene_.medium.uniform[which];
        return values;
    }

    /// They are loaded with the fields, so that all travels together.
    __device__ __forceinline__ Differences<Real> memories(Kind kind) const {
        Differences<Real> found;
        UNDULA_UNROLL
        for (int a = 0; a < B.rank; ++a) {
            if (!B.layers || side_[a] < 0) continue;
            const Real* const first = memories_in(layer_of(a).values, slots_.from, kind, a);
            found[a] = {{first[0], first[layer_of(a).part]}};
        }
        return found;
    }

    /// From the node's `own` values to those beside it, along axis `a`.
    __device__ __forceinline__ static Pair<Real> difference(Kind kind, int a, const Triple<Real>& own,
                                                            const Pair<Real>& beside) {
        Pair<Real> result;
        UNDULA_UNROLL
        for (int n = 0; n < 2; ++n)
            result[n] = kind == magnetic ? beside[n] - own[across(a, n)] : own[across(a, n)] - beside[n];
        return result;
    }

    /// Unless it `is_owner`, it leaves the layers' memories to the thread that is.
    __device__ __forceinline__ Triple<Real> next_h(Triple<Real> h, const Triple<Real>& gain,
                                                   const Differences<Real>& differences,
                                                   const Differences<Real>& memories, bool is_owner) const {
        const Triple<Real> curl = curl_of(magnetic, differences, memories, is_owner);
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) h[c] = next_magnetic(h[c], gain[c], curl[c]);
        return h;
    }

    __device__ __forceinline__ Triple<Real> next_e(Triple<Real> e, const Triple<Real>& keep,
                                                   const Triple<Real>& gain,
                                                   const Differences<Real>& differences,
                                                   const Differences<Real>& memories) const {
        Triple<Real> curl = curl_of(electric, differences, memories, true);
#pragma unroll 1
        for (int n = 0; n < B.poles; ++n) polarise(scene_.poles[n], node_, e, curl);
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) e[c] = next_electric(e[c], keep[c], gain[c], curl[c]);
        return e;
    }

private:
    __device__ __forceinline__ void enter_axis(int a) {
        const int axis = memory_axis(B.rank, a);
        scale_[electric][a] = scene_.scale_at(electric, axis, node_[axis]);
        scale_[magnetic][a] = scene_.scale_at(magnetic, axis, node_[axis]);
        side_[a] = B.layers ? scene_.side_at(axis, node_[axis]) : -1;
        if (side_[a] < 0) return;
        const Box& box = layer_of(a).box;
        depth_[a] = static_cast<int>(node_[axis] - box[axis].begin);
        in_layer_[a] = static_cast<int>(box.place_of(node_));
    }

    __device__ __forceinline__ const Layer<Real>& layer_of(int a) const {
        return scene_.layers[memory_axis(B.rank, a)][side_[a]];
    }

    /// A layer across x has few planes, and so a ring of its own.
    __device__ __forceinline__ Real* memories_in(const Planes<Real>& planes, Slot slot, Kind kind,
                                                 int a) const {
        return planes.data + (a == 0 ? planes.slot(node_[0]) : slot) * planes.stride +
               2 * kind * layer_of(a).part + in_layer_[a];
    }

    __device__ __forceinline__ Triple<Real> curl_of(Kind kind, const Differences<Real>& differences,
                                                    Differences<Real> memories, bool is_owner) const {
        Triple<Real> curl;
        UNDULA_UNROLL
        for (int a = 0; a < B.rank; ++a) {
            add_to_curl(curl, a, scale_[kind][a], differences[a]);
            if (!B.layers || side_[a] < 0) continue;
            const Layer<Real>& layer = layer_of(a);
            absorb(curl, a, layer.keeps(kind)[depth_[a]], layer.gains(kind)[depth_[a]], differences[a],
                   memories[a]);
            if (!is_owner) continue;
            Real* const first = memories_in(layer.next, slots_.to, kind, a);
            first[0] = memories[a][0];
            first[layer.part] = memories[a][1];
        }
        return curl;
    }

    __device__ __forceinline__ static void polarise(const Pole<Real>& pole, const Node& node,
                                                    const Triple<Real>& e, Triple<Real>& curl) {
        if (!pole.box.contains(node)) return;
        const Index part = pole.box.plane_size();
        const Index place = pole.box.place_of(node);
        const Real* const from = pole.values[node[0]] + place;
        const Real* const strengths = pole.strengths[node[0]] + place;
        Real* const to = pole.next[node[0]] + place;
        const bool has_charge = pole.oscillator.has_charge();
        Triple<Real> current;
        Triple<Real> charge;
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) {  // all loads before any store, so that they travel together
            current[c] = from[c * part];
            if (has_charge) charge[c] = from[(3 + c) * part];
            pole.oscillator.drive(current[c], strengths[c * part], e[c]);
        }
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) {
            if (has_charge) {
                pole.oscillator.restore(current[c], charge[c]);
                to[(3 + c) * part] = charge[c];
            }
            to[c * part] = current[c];
            curl[c] -= current[c];
        }
    }

    const Scene<Real, B.poles>& scene_;
    Node node_;
    int place_;
    Slots<Slot> slots_;
    // By axis:
    Real scale_[2][3] = {};
    int side_[3] = {};  ///< Of the layer that it is in, or -1.
    int depth_[3] = {};
    int in_layer_[3] = {};
};

/// Half a step, in place, with a thread for each node. The two halves move 18 values a node, and the
/// medium's.
template <class Real, Build B, Kind K>
__device__ __forceinline__ void half_step(const Pass<Real, B.poles>& pass) {
    constexpr Kind other = K == electric ? magnetic : electric;
    constexpr int step = K == electric ? -1 : 1;
    const Scene<Real, B.poles>& scene = pass.scene;
    const Box box{{pass.planes, scene.lines[1].all(), scene.lines[2].all()}};
    const Index n = Index{blockIdx.x} * item_threads + threadIdx.x;
    if (n >= box.size()) return;
    const Node node = box.node_at(n);
    const Index x = node[0];
    const auto slots = Slots<Index>::of(scene, x);
    Site<Real, B, Index> site(scene, static_cast<int>(node[1]), static_cast<int>(node[2]));
    site.enter_plane(x, slots);

    const Triple<Real> field = site.load(K, slots.from);
    const Triple<Real> gain = site.coefficients(K);
    const Triple<Real> own = site.load(other, slots.from);
    const Differences<Real> memories = site.memories(K);
    Differences<Real> differences;
    differences[0] = site.difference(
        K, 0, own,
        scene.looks_out(K, 0, x) ? Pair<Real>{} : site.load_across(other, 0, scene.from.ring.slot(x + step)));
    UNDULA_UNROLL
    for (int a = 1; a < B.rank; ++a)
        differences[a] =
            site.difference(K, a, own, site.load_across(other, a, slots.from, site.beside(a, step)));
    site.store(K, K == magnetic
                      ? site.next_h(field, gain, differences, memories, true)
                      : site.next_e(field, site.coefficients(keeping), gain, differences, memories));
}

}  // namespace undula::maxwell
