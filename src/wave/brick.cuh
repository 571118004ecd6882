// A pass of several steps with layers, sources and receivers, for one small box.
//
// The stencil kernels know none of these, and so are wrong within depth * reach of them. The bricks that
// cover those nodes take the pass again from the same input, and write over the result.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

template <class Real, Bricking B>
class BrickBlock {
public:
    __device__ __forceinline__ BrickBlock(const BrickPass<Real>& pass, Real* shared)
        : pass_(pass), scene_(pass.from), brick_(pass.bricks[blockIdx.x]), shared_(shared) {
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a)
            core_[a] = (Range{0, B.core[a]} + brick_.corner[a]) & scene_.lines[a].all();
        core_[0] = (core_[0] + pass.shift) & pass.planes;
    }

    __device__ __forceinline__ void run() {
        Cell cells[B.cells_per_thread()];
        UNDULA_UNROLL
        for (int c = 0; c < B.cells_per_thread(); ++c) load(number(c), cells[c]);
        for (int s = 0; s < pass_.steps; ++s) {
            __syncthreads();
            record(s);
            UNDULA_UNROLL
            for (int c = 0; c < B.cells_per_thread(); ++c) {
                if (cells[c].distance < pass_.steps - s) step(s, number(c), cells[c]);
            }
        }
        UNDULA_UNROLL
        for (int c = 0; c < B.cells_per_thread(); ++c) {
            if (cells[c].distance == 0) store(number(c), cells[c]);
        }
    }

private:
    /// A node's state in a layer.
    struct Absorber {
        const Real* coefficients = nullptr;  ///< Null outside the layers.
        int direction = 1;                   ///< Of the node's own axis, which an image has backwards.
        Real memory[memory_count] = {};
    };

    /// A place in the brick, but for its current level, which is in shared memory.
    struct Cell {
        int distance = B.depth + 1;  ///< From the core, in steps.
        bool negated = false;
        int injection = -1;
        Real older = 0;
        Real k = 0;
        Absorber absorbers[3];
    };

    __device__ __forceinline__ static int number(int c) {
        return c * B.threads() + static_cast<int>(threadIdx.x);
    }
    __device__ __forceinline__ static constexpr int extent(int axis) {
        return axis == 0 ? B.extent(0) : (axis == 1 ? B.extent(1) : B.extent(2));
    }
    __device__ __forceinline__ static constexpr int stride(int axis) {
        return axis == 0 ? extent(1) * extent(2) : (axis == 1 ? extent(2) : 1);
    }
    __device__ __forceinline__ Real* level(int s) const { return shared_ + s % 2 * B.size(); }

    /// Of cell `n` along an axis, in the window's planes and perhaps beyond a wall.
    __device__ __forceinline__ Index place(int n, int axis) const {
        return brick_.corner[axis] + (axis == 0 ? pass_.shift : 0) - B.halo(axis) +
               n / stride(axis) % extent(axis);
    }

    __device__ __forceinline__ Node node_of(int n) const {
        return {scene_.image(0, place(n, 0)).node, scene_.image(1, place(n, 1)).node,
                scene_.image(2, place(n, 2)).node};
    }

    __device__ __forceinline__ void load(int n, Cell& cell) const {
        if (n >= B.size()) return;
        Index distance = 0;
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a)
            distance = max(distance, max(core_[a].begin - place(n, a), place(n, a) + 1 - core_[a].end));
        cell.distance = static_cast<int>(ceil_div<Index>(distance, B.reach));
        if (cell.distance > pass_.steps) return;

        const Node node = node_of(n);
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a) cell.negated ^= scene_.image(a, place(n, a)).negated;
        const Real sign = cell.negated ? -1 : 1;
        level(0)[n] = sign * scene_.at(pass_.level, node);
        cell.older = sign * scene_.at(pass_.level + 1, node);
        cell.k = scene_.k_at(node);

        const Node own{scene_.lines[0].fold(node[0]).node, node[1], node[2]};
        const int found = scene_.injection_from(own);
        if (found < scene_.injection_count && scene_.injections[found].is_at(own)) cell.injection = found;
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a) {
            const Layer<Real>* const layer =
                B.layers && fdtd::has_memory_axis(B.rank, a) ? scene_.layer_at(a, node) : nullptr;
            if (!layer) continue;
            Absorber& absorber = cell.absorbers[a];
            absorber.coefficients = &layer->coefficient(a, node, 0);
            absorber.direction = scene_.image(a, place(n, a)).reversed ? -1 : 1;
            for (int m = 0; m < memory_count; ++m) absorber.memory[m] = sign * layer->at(node, m);
        }
    }

    __device__ __forceinline__ void step(int s, int n, Cell& cell) const {
        const Real* const here = level(s) + n;
        Real next = leapfrog<B.rank, B.reach>(*here, cell.older, cell.k, scene_.scale,
                                              [&](int axis, int m) { return here[m * stride(axis)]; });
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a) {
            Absorber& absorber = cell.absorbers[a];
            if (!absorber.coefficients) continue;
            const auto thickness =
                static_cast<int>(max(scene_.layers[a][0].box[a].size(), scene_.layers[a][1].box[a].size()));
            next = absorb<B.reach>(
                next, cell.k, scene_.scale[a], absorber.memory,
                [&](int m) { return absorber.coefficients[m * thickness]; },
                [&](int m) { return here[m * absorber.direction * stride(a)]; });
        }
        if (scene_.profile_count > 0 || cell.injection >= 0) {
            if (cell.negated) next = -next;
            for (int p = 0; p < scene_.profile_count; ++p) {
                if (const Node node = node_of(n); scene_.profiles[p].box.contains(node))
                    next = scene_.drive_by(p, next, cell.k, node, pass_.level + s);
            }
            if (cell.injection >= 0) next = scene_.inject(next, cell.k, cell.injection, pass_.level + s);
            if (cell.negated) next = -next;
        }
        cell.older = *here;
        level(s + 1)[n] = next;
    }

    __device__ __forceinline__ void record(int s) const {
        for (int n = static_cast<int>(threadIdx.x); n < brick_.probe_count; n += B.threads()) {
            const Probe& probe = scene_.probes[pass_.probes[brick_.first_probe + n]];
            if (!core_[0].contains(probe.anchor[0] + pass_.shift)) continue;
            const Real* anchor = level(s);
            UNDULA_UNROLL
            for (int a = 0; a < 3; ++a)
                anchor += (probe.anchor[a] - brick_.corner[a] + B.halo(a)) * stride(a);
            scene_.sample(probe, pass_.level + s) = probe.read(
                [&](int dx, int dy, int dz) { return anchor[dx * stride(0) + dy * stride(1) + dz]; });
        }
    }

    __device__ __forceinline__ void store(int n, const Cell& cell) const {
        const Node node{place(n, 0), place(n, 1), place(n, 2)};
        const Index last = pass_.level + pass_.steps;
        pass_.to[last & 1][node[0]][scene_.place_of(node)] = level(pass_.steps)[n];
        pass_.to[~last & 1][node[0]][scene_.place_of(node)] = cell.older;
        UNDULA_UNROLL
        for (int a = 0; a < 3; ++a) {
            if (!cell.absorbers[a].coefficients) continue;
            const int side = scene_.layers[a][0].box.contains(node) ? 0 : 1;
            const Patch<Real> memories{scene_.layers[a][side].box, pass_.memories_to[a][side]};
            for (int m = 0; m < memory_count; ++m) memories.at(node, m) = cell.absorbers[a].memory[m];
        }
    }

    const BrickPass<Real>& pass_;
    const Scene<Real>& scene_;
    Brick brick_;
    Real* shared_;
    Box core_;
};

template <class Real, Bricking B>
__device__ __forceinline__ void brick(const BrickPass<Real>& pass, Real* shared) {
    BrickBlock<Real, B>(pass, shared).run();
}

}  // namespace undula::wave
