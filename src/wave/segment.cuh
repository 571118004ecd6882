// The stencil on a 1D grid, up to `depth` steps in one pass over memory.
//
// A block holds a segment of both levels in registers, each thread a run of consecutive nodes, and steps it
// while the part that is right shrinks from the ends. Threads exchange only the ends of their runs. At order
// 2 a node then costs four operations a step, and little else.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

template <class Real, Tiling T>
class Segment {
public:
    __device__ __forceinline__ Segment(const StencilPass<Real>& pass, Real* shared)
        : pass_(pass), shared_(shared) {
        const Index first = pass.planes.begin + pass.block(blockIdx.x) * pass.chunk;
        core_ = Range{first, first + pass.chunk} & pass.planes;
        held_ = core_.widened(pass.steps * T.reach);
    }

    __device__ __forceinline__ void run() {
        const Medium<Real>& medium = pass_.from;
        Nodes current;
        Nodes older;
        Nodes k;
        fetch(medium.u[pass_.level & 1], true, current);
        fetch(medium.u[~pass_.level & 1], true, older);
        if constexpr (T.variable) fetch(medium.k, false, k);
        gather(current);
        gather(older);
        if constexpr (T.variable) gather(k);

        for (int s = 0; s < pass_.steps; s += 2) {
            step(current, older, k, 0);
            if (s + 1 < pass_.steps) step(older, current, k, 1);
        }
        store(pass_.to[~pass_.level & 1], older);
        if constexpr (T.depth > 1) store(pass_.to[pass_.level & 1], current);
    }

private:
    using Nodes = Real[T.columns];
    static constexpr int length = T.lanes * T.columns;

    __device__ __forceinline__ static int lane() { return static_cast<int>(threadIdx.x); }
    /// Skips a place after each thread's nodes, which keeps the threads in different banks.
    __device__ __forceinline__ Real& staged(int n) const { return shared_[n + n / T.columns]; }

    /// Loads the segment with the lanes side by side.
    __device__ __forceinline__ void fetch(const Planes<Real>& array, bool has_sign, Nodes& nodes) const {
        const Line& line = pass_.from.lines[0];
        const int count = static_cast<int>(held_.size());
        if (line.all().holds(held_) && array.unbroken_from(held_.begin) >= count) {
            const Real* const values = array[held_.begin] + lane();
            UNDULA_UNROLL
            for (int n = 0; n < T.columns; ++n)
                nodes[n] = n * T.lanes + lane() < count ? values[n * T.lanes] : 0;
            return;
        }
#pragma unroll 4
        for (int n = lane(); n < length; n += T.lanes) {
            const Image image = line.stored(held_.begin + (n < count ? n : 0));
            const Real value = *array[image.node];
            staged(n) = has_sign && image.negated ? -value : value;
        }
        UNDULA_UNROLL
        for (int n = 0; n < T.columns; ++n) nodes[n] = staged(n * T.lanes + lane());
    }

    /// From the order of `fetch` to consecutive nodes in each thread.
    __device__ __forceinline__ void gather(Nodes& nodes) const {
        UNDULA_UNROLL
        for (int n = 0; n < T.columns; ++n) staged(n * T.lanes + lane()) = nodes[n];
        __syncthreads();
        UNDULA_UNROLL
        for (int n = 0; n < T.columns; ++n) nodes[n] = staged(lane() * T.columns + n);
        __syncthreads();
    }

    /// Steps take turns with two sets of ends, so that one barrier will do.
    __device__ __forceinline__ void step(const Nodes& current, Nodes& older, const Nodes& k, int turn) const {
        constexpr int row = T.lanes + 2;
        Real* const ends = shared_ + T.lanes * (T.columns + 1) + 2 * T.reach * row * turn + 1 + lane();
        Real line[T.columns + 2 * T.reach];
        UNDULA_UNROLL
        for (int m = 0; m < T.reach; ++m) {
            ends[m * row] = current[m];
            ends[(T.reach + m) * row] = current[T.columns - T.reach + m];
        }
        __syncthreads();
        UNDULA_UNROLL
        for (int n = -T.reach; n < T.columns + T.reach; ++n)
            line[T.reach + n] = n < 0 ? ends[(2 * T.reach + n) * row - 1]
                                      : (n < T.columns ? current[n] : ends[(n - T.columns) * row + 1]);
        UNDULA_UNROLL
        for (int n = 0; n < T.columns; ++n) {
            older[n] =
                leapfrog<1, T.reach>(current[n], older[n], T.variable ? k[n] : pass_.from.uniform_k,
                                     pass_.from.scale, [&](int, int m) { return line[T.reach + n + m]; });
        }
    }

    __device__ __forceinline__ void store(const Planes<Real>& array, const Nodes& nodes) const {
        UNDULA_UNROLL
        for (int n = 0; n < T.columns; ++n) staged(lane() * T.columns + n) = nodes[n];
        __syncthreads();
        const int halo = pass_.steps * T.reach;
        const int count = static_cast<int>(core_.size());
        if (array.unbroken_from(core_.begin) >= count) {
            Real* const values = array[core_.begin];
            UNDULA_UNROLL
            for (int n = 0; n < T.columns; ++n) {
                if (n * T.lanes + lane() < count)
                    values[n * T.lanes + lane()] = staged(halo + n * T.lanes + lane());
            }
        } else {
            for (int n = lane(); n < count; n += T.lanes) *array[core_.begin + n] = staged(halo + n);
        }
        __syncthreads();
    }

    const StencilPass<Real>& pass_;
    Real* shared_;
    Range core_;
    Range held_;
};

template <class Real, Tiling T>
__device__ __forceinline__ void segment(const StencilPass<Real>& pass, Real* shared) {
    Segment<Real, T>(pass, shared).run();
}

}  // namespace undula::wave
