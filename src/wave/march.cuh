// The stencil on a 2D or 3D grid, `depth` steps in one pass over memory.
//
// A block marches along x. Each thread keeps a few columns of every level in registers, 2 reach + 1 planes
// deep, with each level `reach` planes behind the one before. Neighbours along a row come by shuffle, and
// those across rows through shared memory, at one barrier a plane. A pass reads two levels and writes two,
// whatever its depth; a single step reads two and writes one.
#pragma once

#include "wave/footprint.cuh"

namespace undula::wave {

/// A thread's nodes of a row, with `Reach` more at each end from the lanes beside it. The first and last
/// lanes get wrong ones, which is what a block's halo is for.
template <class Real, int Count, int Reach>
struct Widened {
    Real values[Count + 2 * Reach];

    __device__ __forceinline__ explicit Widened(const Row<Real, Count>& own) {
        UNDULA_UNROLL
        for (int n = 0; n < Count; ++n) values[Reach + n] = own[n];
        UNDULA_UNROLL
        for (int m = 0; m < Reach; ++m) {
            values[Reach - 1 - m] = __shfl_up_sync(~0U, own[Count - 1 - m % Count], 1 + m / Count);
            values[Reach + Count + m] = __shfl_down_sync(~0U, own[m % Count], 1 + m / Count);
        }
    }

    __device__ __forceinline__ Real operator[](int n) const { return values[Reach + n]; }
};

template <class Real, Tiling T>
class March {
public:
    __device__ __forceinline__ March(const StencilPass<Real>& pass, const Box& core, const Stop* stops,
                                     Real* sheets)
        : pass_(pass),
          footprint_(pass.from, core),
          stops_(stops),
          count_(static_cast<int>(core[0].size()) + 2 * T.halo()),
          sheets_(reinterpret_cast<Pack<Real>*>(sheets) +
                  (T.reach + threadIdx.x / T.lanes * T.edge_rows()) * packs * T.lanes +
                  threadIdx.x % T.lanes) {}

    __device__ __forceinline__ void run() {
        request(0);
#pragma unroll 1
        for (int n = 0; n < 2 * T.halo(); ++n) advance<true>(n);
#pragma unroll unrolled
        for (int n = 2 * T.halo(); n < count_; ++n) advance<false>(n);
    }

private:
    using Share = Nodes<Real, T>;
    static constexpr int queue = 2 * T.reach + 1;
    static constexpr int k_queue = (T.depth - 1) * T.reach + 1;
    /// Planes by which requests to the cache run ahead of the loads.
    static constexpr int lookahead = T.rank == 3 ? 1 : 2;
    static constexpr int packs = T.columns / Pack<Real>::size;
    /// After a queue's length it is back where it began, so unrolling that far leaves no register to move. In
    /// 2D each warp is at a place of its own in the code, and a long loop would outgrow the instruction
    /// cache.
    static constexpr int unrolled = T.rank == 3 || T.reach == 1 ? queue : 1;

    /// Takes in stop `n`. While it is `Leading` up to the first result, the later levels have yet to begin.
    template <bool Leading>
    __device__ __forceinline__ void advance(int n) {
        const auto is_due = [&](int t) {
            return footprint_.warp_is_updated && (!Leading || n >= 2 * T.reach * (t + 1));
        };
        Pack<Real>* const sheets = sheets_ + (n & 1) * (T.depth * T.sheet() / Pack<Real>::size);
        shift_queues();
        if constexpr (T.rank == 3) publish(sheets);
        levels_[0][queue - 1] = footprint_.with_signs(next_, stops_[n].negated);
        older_ = footprint_.with_signs(next_older_, n >= T.reach && stops_[n - T.reach].negated);
        k_[0] = next_k_;

        Share newest = is_due(0) ? step(0, sheets) : Share{};
        request(n + 1);  // into the registers that this step has freed
        UNDULA_UNROLL
        for (int t = 1; t < T.depth; ++t) {
            levels_[t][queue - 1] = newest;
            if (is_due(t)) newest = step(t, sheets);
        }
        if (Leading) return;
        const Index last = pass_.level + T.depth;
        const Index out = stops_[n - T.halo()].out;
        footprint_.store(pass_.to[last & 1].data + out, newest);
        if constexpr (T.depth > 1)
            footprint_.store(pass_.to[~last & 1].data + out, levels_[T.depth - 1][T.reach]);
    }

    /// Starts the loads for stop `n`, and asks the cache for those of a later one.
    __device__ __forceinline__ void request(int n) {
        const Real* const current = pass_.from.u[pass_.level & 1].data;
        const Real* const older = pass_.from.u[~pass_.level & 1].data;
        const Real* const k = pass_.from.k.data;
        next_ = next_older_ = next_k_ = {};  // or their old values would have to be kept
        if (n == count_) return;
        if (footprint_.is_read) footprint_.load(current + stops_[n].u, next_);
        if (!footprint_.is_updated) return;
        if (n >= 2 * T.reach) {
            footprint_.load(older + stops_[n - T.reach].u, next_older_);
            if constexpr (T.variable) footprint_.load(k + stops_[n - T.reach].k, next_k_);
        }
        const int later = n + lookahead;
        if (later >= count_) return;
        footprint_.prefetch(current + stops_[later].u);
        if (later < 2 * T.reach) return;
        footprint_.prefetch(older + stops_[later - T.reach].u);
        if constexpr (T.variable) footprint_.prefetch(k + stops_[later - T.reach].k);
    }

    __device__ __forceinline__ void shift_queues() {
        UNDULA_UNROLL
        for (int t = 0; t < T.depth; ++t) {
            UNDULA_UNROLL
            for (int q = 0; q + 1 < queue; ++q) levels_[t][q] = levels_[t][q + 1];
        }
        UNDULA_UNROLL
        for (int q = k_queue - 1; q > 0; --q) k_[q] = k_[q - 1];
    }

    /// Where row `r` of this thread, or of a neighbour for r outside its own, lies in level t's sheet.
    __device__ __forceinline__ static Pack<Real>& in_sheet(Pack<Real>* sheets, int t, int r, int p) {
        const int row = r < T.reach ? r : r - T.rows + T.edge_rows();
        return sheets[t * T.sheet() / Pack<Real>::size + (row * packs + p) * T.lanes];
    }

    __device__ __forceinline__ void publish(Pack<Real>* sheets) const {
        UNDULA_UNROLL
        for (int t = 0; t < T.depth; ++t) {
            UNDULA_UNROLL
            for (int r = 0; r < T.rows; ++r) {
                if (r >= T.reach && r < T.rows - T.reach) continue;
                UNDULA_UNROLL
                for (int p = 0; p < packs; ++p)
                    in_sheet(sheets, t, r, p) = levels_[t][T.reach].rows[r].packs[p];
            }
        }
        __syncthreads();
    }

    /// Level t + 1 of the plane in the middle of level t's queue.
    __device__ __forceinline__ Share step(int t, Pack<Real>* sheets) const {
        const Share& centre = levels_[t][T.reach];
        const Share& older = t == 0 ? older_ : levels_[t - 1][0];
        Row<Real, T.columns> rows[T.rows + 2 * T.reach] = {};
        UNDULA_UNROLL
        for (int r = -T.reach; r < T.rows + T.reach; ++r) {
            if (r >= 0 && r < T.rows) {
                rows[T.reach + r] = centre.rows[r];
            } else if constexpr (T.rank == 3) {
                UNDULA_UNROLL
                for (int p = 0; p < packs; ++p) rows[T.reach + r].packs[p] = in_sheet(sheets, t, r, p);
            }
        }
        Share next;
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            const Widened<Real, T.columns, T.reach> line(centre.rows[r]);
            UNDULA_UNROLL
            for (int c = 0; c < T.columns; ++c) {
                const auto tap = [&](int axis, int m) {
                    if (axis == 0) return levels_[t][T.reach + m].rows[r][c];
                    return axis == 1 ? Real{rows[T.reach + r + m][c]} : line[c + m];
                };
                const Real k = T.variable ? k_[t * T.reach].rows[r][c] : pass_.from.uniform_k;
                next.rows[r][c] =
                    leapfrog<T.rank, T.reach>(line[c], older.rows[r][c], k, pass_.from.scale, tap);
            }
        }
        return next;
    }

    const StencilPass<Real>& pass_;
    Footprint<Real, T> footprint_;
    const Stop* stops_;
    int count_;
    Pack<Real>* sheets_;  ///< At this thread's first row.

    Share levels_[T.depth][queue] = {};
    Share older_ = {};
    Share k_[k_queue] = {};
    Share next_;
    Share next_older_;
    Share next_k_;
};

template <class Real, Tiling T>
__device__ __forceinline__ void march(const StencilPass<Real>& pass, Real* shared) {
    const Medium<Real>& medium = pass.from;
    const Box core = core_of<T>(pass.block(blockIdx.x), medium.lines, pass.planes, pass.chunk);

    // Walls along x and the ends of rings are dealt with here, once, so that the march only looks planes up.
    Stop* const stops = reinterpret_cast<Stop*>(shared + T.shared_values());
    const Range places = core[0].widened(T.halo());
    for (Index n = threadIdx.x; n < places.size(); n += T.threads()) {
        const Image image = medium.lines[0].stored(places.begin + n);
        const auto offset_in = [&](const Planes<Real>& array) {
            return array.slot(image.node) * array.stride;
        };
        stops[n] = {.u = offset_in(medium.u[0]),
                    .k = T.variable ? offset_in(medium.k) : 0,
                    .out = offset_in(pass.to[0]),
                    .negated = image.negated};
    }
    __syncthreads();
    March<Real, T>(pass, core, stops, shared).run();
}

}  // namespace undula::wave
