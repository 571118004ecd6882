// A GPU thread's place in the planes, and the update of the nodes there.
#pragma once

#include "maxwell/launch.hpp"

namespace undula::maxwell {

template <class Real, Build B>
class Site {
public:
    /// By axis, of the components across it.
    using Differences = Tuple<Pair<Real>, 3>;

    __device__ __forceinline__ Site(const Scene<Real, B.poles>& scene, int row, int column)
        : scene_(scene), index_{0, row, column}, place_(row * scene.pitch + column) {}

    __device__ __forceinline__ int place() const { return place_; }

    /// The place of the next or the last node along y or z. Beyond a wall that is the node at the other end,
    /// where H is 0, and E has no weight.
    __device__ __forceinline__ int beside(int a, int step) const {
        const int axis = memory_axis(B.rank, a);
        const auto last = static_cast<int>(scene_.lines[axis].nodes) - 1;
        const int nodes = index_[axis] == (step > 0 ? last : 0) ? -step * last : step;
        return place_ + nodes * (axis == 1 ? scene_.pitch : 1);
    }

    /// `offset` is that of the plane.
    __device__ __forceinline__ Triple<Real> load(Kind kind, Index offset) const {
        Triple<Real> field;
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) field[c] = scene_.from.arrays[3 * kind + c][offset + place_];
        return field;
    }

    __device__ __forceinline__ Pair<Real> load_across(Kind kind, int a, Index offset) const {
        return {{scene_.from.arrays[3 * kind + across(a, 0)][offset],
                 scene_.from.arrays[3 * kind + across(a, 1)][offset]}};
    }

    __device__ __forceinline__ void store(Kind kind, Index offset, const Triple<Real>& field) const {
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) scene_.to.arrays[3 * kind + c][offset + place_] = field[c];
    }

    /// One of the medium's three kinds of them.
    __device__ __forceinline__ Triple<Real> coefficients(int which, Index offset) const {
        Triple<Real> values;
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c)
            values[c] = B.varies[which] ? scene_.medium.arrays[3 * which + c][offset + place_]
                                        : scene_.medium.uniform[which];
        return values;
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
    __device__ __forceinline__ Triple<Real> next_h(Index x, Triple<Real> h, const Triple<Real>& gain,
                                                   const Differences& differences, bool is_owner) const {
        const Triple<Real> curl = curl_of(magnetic, x, differences, is_owner);
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) h[c] = next_magnetic(h[c], gain[c], curl[c]);
        return h;
    }

    __device__ __forceinline__ Triple<Real> next_e(Index x, Triple<Real> e, const Triple<Real>& keep,
                                                   const Triple<Real>& gain,
                                                   const Differences& differences) const {
        Triple<Real> curl = curl_of(electric, x, differences, true);
#pragma unroll 1
        for (int n = 0; n < B.poles; ++n) polarise(scene_.poles[n], node_at(x), e, curl);
        UNDULA_UNROLL
        for (int c = 0; c < 3; ++c) e[c] = next_electric(e[c], keep[c], gain[c], curl[c]);
        return e;
    }

private:
    __device__ __forceinline__ Node node_at(Index x) const { return {x, index_[1], index_[2]}; }

    __device__ __forceinline__ Triple<Real> curl_of(Kind kind, Index x, const Differences& differences,
                                                    bool is_owner) const {
        const Node node = node_at(x);
        Triple<Real> curl;
        UNDULA_UNROLL
        for (int a = 0; a < B.rank; ++a) {
            const int axis = memory_axis(B.rank, a);
            add_to_curl(curl, a, scene_.scale_at(kind, axis, node[axis]), differences[a]);
            const int side = B.layers ? scene_.side_at(axis, node[axis]) : -1;
            if (side < 0) continue;

            const Layer<Real>& layer = scene_.layers[axis][side];
            const Index part = layer.box.plane_size();
            const Index place = 2 * kind * part + layer.box.place_of(node);
            const Index depth = node[axis] - layer.box[axis].begin;
            Pair<Real> memory{{layer.values[x][place], layer.values[x][place + part]}};
            absorb(curl, a, layer.keeps(kind, axis)[depth], layer.gains(kind, axis)[depth], differences[a],
                   memory);
            if (!is_owner) continue;
            layer.next[x][place] = memory[0];
            layer.next[x][place + part] = memory[1];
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
    int index_[3];
    int place_;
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
    const Site<Real, B> site(scene, static_cast<int>(node[1]), static_cast<int>(node[2]));

    const Index offset = scene.from.offset(x);
    const Index in_medium = scene.medium.offset(x);
    const Triple<Real> field = site.load(K, offset);
    const Triple<Real> gain = site.coefficients(K, in_medium);
    const Triple<Real> own = site.load(other, offset);
    typename Site<Real, B>::Differences differences;
    differences[0] = site.difference(
        K, 0, own,
        scene.looks_out(K, 0, x) ? Pair<Real>{}
                                 : site.load_across(other, 0, scene.from.offset(x + step) + site.place()));
    UNDULA_UNROLL
    for (int a = 1; a < B.rank; ++a)
        differences[a] =
            site.difference(K, a, own, site.load_across(other, a, offset + site.beside(a, step)));
    site.store(K, offset,
               K == magnetic ? site.next_h(x, field, gain, differences, true)
                             : site.next_e(x, field, site.coefficients(2, in_medium), gain, differences));
}

}  // namespace undula::maxwell
