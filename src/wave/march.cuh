// The stencil on a 2D or 3D grid, `depth` steps in one pass over memory.
//
// A block marches along x. Each thread keeps a few columns of every level in registers, 2 reach + 1 planes
// deep, with each level `reach` planes behind the one before. Neighbours along a row come by shuffle, and
// those across rows through shared memory, at one barrier a plane. A pass reads two levels and writes two,
// whatever its depth; a single step reads two and writes one.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

/// A thread's `Count` nodes of a line, with `Reach` more at each end from the lanes beside it. The first and
/// last lanes get wrong ones, which is what a block's halo is for.
template <class Real, int Count, int Reach>
struct Widened {
    Real values[Count + 2 * Reach];

    template <class Own>
    __device__ __forceinline__ explicit Widened(const Own& own) {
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

__device__ __forceinline__ void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// Follows consecutive places along x through an array. It looks for a wall or the ring's end only when it has to.
struct Cursor {
    Index offset = 0;
    int left = 0;  ///< Planes from here on that follow one another in memory.
    bool negated = false;

    template <class Real>
    __device__ __forceinline__ void go_to(Index place, const Line& line, const Planes<Real>& array) {
        offset += array.stride;
        if (--left > 0) return;
        const Image image = line.stored(place);
        offset = array.slot(image.node) * array.stride;
        negated = image.negated;
        const Index to_wall = line.periodic() ? array.capacity : (image.node == place ? line.nodes - place : 1);
        left = static_cast<int>(min(min(array.unbroken_from(image.node), to_wall), Index{1} << 30));
    }
};

template <class Real, Tiling T>
class March {
public:
    __device__ __forceinline__ March(const StencilPass<Real>& pass, Real* shared) : pass_(pass), shared_(shared) {
        const Medium<Real>& medium = pass.from;
        const int ny = static_cast<int>(medium.lines[1].nodes);
        const int nz = static_cast<int>(medium.lines[2].nodes);
        const int across = ceil_div(nz, T.core_columns());
        const int down = ceil_div(ny, T.core_rows());
        const int block_y = static_cast<int>(blockIdx.x / across % down) * T.core_rows();
        const int block_z = static_cast<int>(blockIdx.x % across) * T.core_columns();
        const Index first = pass.planes.begin + blockIdx.x / across / down * pass.chunk;
        planes_ = Range{first, first + pass.chunk} & pass.planes;

        const Range rows = Range{0, T.rows} + (block_y - T.row_halo() + team() * T.rows);
        const Range columns = Range{0, T.columns} + (block_z - T.column_halo() + lane() * T.columns);
        const Range core_rows = Range{block_y, block_y + T.core_rows()} & medium.lines[1].all();
        const Range core_columns = Range{block_z, block_z + T.core_columns()} & medium.lines[2].all();
        const auto within = [&](int distance) {
            return !(rows & core_rows.widened(T.rank == 3 ? distance : 0)).empty() &&
                   !(columns & core_columns.widened(distance)).empty();
        };
        is_read_ = within(T.halo());
        is_updated_ = within(T.halo() - T.reach);
        const Range warp_rows = Range{0, warp / T.lanes * T.rows} + (rows.begin - team() % (warp / T.lanes) * T.rows);
        warp_is_updated_ = T.rank < 3 || T.depth > 1 || !(warp_rows & core_rows).empty();
        is_whole_ = (columns & medium.lines[2].all()).size() == T.columns;
        core_columns_ = static_cast<int>((columns & core_columns).size());

        unsigned negated_columns = 0;
        UNDULA_UNROLL
        for (int c = 0; c < T.columns; ++c) {
            const Image image = medium.lines[2].fold(is_read_ ? columns.begin + c : 0);
            column_[c] = static_cast<int>(image.node);
            negated_columns |= unsigned{image.negated} << c;
        }
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            const Image image = medium.lines[1].fold(is_read_ ? rows.begin + r : 0);
            row_[r] = static_cast<int>(image.node) * medium.pitch + column_[0];
            negated_ |= (image.negated ? negated_columns ^ ((1U << T.columns) - 1) : negated_columns) << r * T.columns;
            core_rows_ |= unsigned{core_columns_ > 0 && core_rows.contains(rows.begin + r)} << r;
        }
    }

    __device__ __forceinline__ void run() {
        count_ = static_cast<int>(planes_.size()) + 2 * T.halo();
        request(0);
#pragma unroll 1
        for (int n = 0; n < 2 * T.halo(); ++n) advance<true>(n);
        // After a queue's length it is back where it began, so unrolling that far leaves no register to move.
#pragma unroll unrolled
        for (int n = 2 * T.halo(); n < count_; ++n) advance<false>(n);
    }

private:
    static constexpr int queue = 2 * T.reach + 1;
    static constexpr int unrolled = T.unroll;
    static constexpr int k_queue = (T.depth - 1) * T.reach + 1;
    static constexpr int pack = 16 / sizeof(Real);
    static_assert(T.columns % pack == 0 && T.rows * T.columns <= 32);

    struct alignas(16) Pack {
        Real values[pack];
    };

    struct Row {
        Pack packs[T.columns / pack];

        __device__ __forceinline__ Real& operator[](int c) { return packs[c / pack].values[c % pack]; }
        __device__ __forceinline__ Real operator[](int c) const { return packs[c / pack].values[c % pack]; }
    };

    /// A thread's share of a plane.
    struct Nodes {
        Row rows[T.rows];
    };

    __device__ __forceinline__ static int lane() { return static_cast<int>(threadIdx.x % T.lanes); }
    __device__ __forceinline__ static int team() { return static_cast<int>(threadIdx.x / T.lanes); }

    __device__ __forceinline__ void load(const Real* plane, Nodes& nodes) const {
        if (is_whole_) {
            UNDULA_UNROLL
            for (int r = 0; r < T.rows; ++r) nodes.rows[r] = *reinterpret_cast<const Row*>(plane + row_[r]);
            return;
        }
        UNDULA_UNROLL
        for (int n = 0; n < T.rows * T.columns; ++n)
            nodes.rows[n / T.columns][n % T.columns] = plane[row_[n / T.columns] + column_[n % T.columns] - column_[0]];
    }

    __device__ __forceinline__ void store(Real* plane, const Nodes& nodes) const {
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            if ((core_rows_ >> r & 1) == 0) continue;
            if (is_whole_) {
                *reinterpret_cast<Row*>(plane + row_[r]) = nodes.rows[r];
                continue;
            }
            UNDULA_UNROLL
            for (int c = 0; c < T.columns; ++c) {
                if (c < core_columns_) plane[row_[r] + c] = nodes.rows[r][c];
            }
        }
    }

    /// Starts to load a plane, and asks the cache for one further on.
    __device__ __forceinline__ void fetch(const Real* array, const Cursor& cursor, bool looks_ahead, Nodes& nodes) const {
        load(array + cursor.offset, nodes);
        if (T.lookahead == 0 || !looks_ahead || cursor.left <= T.lookahead || core_rows_ == 0) return;
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) prefetch(array + cursor.offset + T.lookahead * pass_.to[0].stride + row_[r]);
    }

    __device__ __forceinline__ void request(int n) {
        if (n == count_) return;
        const Medium<Real>& medium = pass_.from;
        const Index place = planes_.begin - T.halo() + n;
        const bool looks_ahead = n + T.lookahead < count_;
        next_ = next_older_ = next_k_ = {};  // or their old values would have to be kept
        newest_.go_to(place, medium.lines[0], medium.u[0]);
        if (is_read_) fetch(medium.u[pass_.level & 1].data, newest_, looks_ahead, next_);
        if (n < 2 * T.reach) return;
        centre_.go_to(place - T.reach, medium.lines[0], medium.u[0]);
        if (is_updated_) fetch(medium.u[~pass_.level & 1].data, centre_, looks_ahead, next_older_);
        if constexpr (T.variable) {
            speed_.go_to(place - T.reach, medium.lines[0], medium.k);
            if (is_updated_) fetch(medium.k.data, speed_, looks_ahead, next_k_);
        }
    }

    __device__ __forceinline__ Nodes with_signs(Nodes nodes, bool plane_negated) const {
        const unsigned negated = plane_negated ? ~negated_ : negated_;
        if (negated == 0) return nodes;
        UNDULA_UNROLL
        for (int n = 0; n < T.rows * T.columns; ++n) {
            Real& value = nodes.rows[n / T.columns][n % T.columns];
            if (negated >> n & 1) value = -value;
        }
        return nodes;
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

    __device__ __forceinline__ void take_in() {
        levels_[0][queue - 1] = with_signs(next_, newest_.negated);
        older_ = with_signs(next_older_, centre_.negated);
        k_[0] = next_k_;
    }

    /// Where row `r` of this thread, or of a neighbour for r outside its own, lies in a level's sheet.
    __device__ __forceinline__ static Pack* in_sheet(Real* sheets, int t, int r, int p) {
        const int row = T.reach + team() * T.edge_rows() + (r < T.reach && r < T.rows ? r : r - T.rows + T.edge_rows());
        return reinterpret_cast<Pack*>(sheets + t * T.sheet()) + (row * (T.columns / pack) + p) * T.lanes + lane();
    }

    __device__ __forceinline__ void publish(Real* sheets) const {
        UNDULA_UNROLL
        for (int t = 0; t < T.depth; ++t) {
            UNDULA_UNROLL
            for (int r = 0; r < T.rows; ++r) {
                if (r >= T.reach && r < T.rows - T.reach) continue;
                UNDULA_UNROLL
                for (int p = 0; p < T.columns / pack; ++p) *in_sheet(sheets, t, r, p) = levels_[t][T.reach].rows[r].packs[p];
            }
        }
        __syncthreads();
    }

    /// Level t + 1 of the plane in the middle of level t's queue.
    __device__ __forceinline__ Nodes step(int t, Real* sheets) const {
        const Nodes& centre = levels_[t][T.reach];
        const Nodes& older = t == 0 ? older_ : levels_[t - 1][0];
        Row rows[T.rows + 2 * T.reach] = {};
        UNDULA_UNROLL
        for (int r = -T.reach; r < T.rows + T.reach; ++r) {
            if (r >= 0 && r < T.rows) {
                rows[T.reach + r] = centre.rows[r];
            } else if constexpr (T.rank == 3) {
                UNDULA_UNROLL
                for (int p = 0; p < T.columns / pack; ++p) rows[T.reach + r].packs[p] = *in_sheet(sheets, t, r, p);
            }
        }
        Nodes next;
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            const Widened<Real, T.columns, T.reach> line(centre.rows[r]);
            UNDULA_UNROLL
            for (int c = 0; c < T.columns; ++c) {
                const Real k = T.variable ? k_[t * T.reach].rows[r][c] : pass_.from.uniform_k;
                next.rows[r][c] = leapfrog<T.rank, T.reach>(line[c], older.rows[r][c], k, pass_.from.scale, [&](int axis, int m) {
                    if (axis == 0) return levels_[t][T.reach + m].rows[r][c];
                    return axis == 1 ? Real{rows[T.reach + r + m][c]} : line[c + m];
                });
            }
        }
        return next;
    }

    /// Takes in plane `n`. While it is `Leading` up to the first result, the later levels have yet to begin.
    template <bool Leading>
    __device__ __forceinline__ void advance(int n) {
        const auto is_due = [&](int t) { return warp_is_updated_ && (!Leading || n >= 2 * T.reach * (t + 1)); };
        shift_queues();
        Real* const sheets = shared_ + n % 2 * T.depth * T.sheet();
        if constexpr (T.rank == 3) publish(sheets);
        take_in();
        if (T.early) request(n + 1);
        Nodes newest = is_due(0) ? step(0, sheets) : Nodes{};
        if (!T.early) request(n + 1);  // into the registers that this step has freed
        UNDULA_UNROLL
        for (int t = 1; t < T.depth; ++t) {
            levels_[t][queue - 1] = newest;
            if (is_due(t)) newest = step(t, sheets);
        }
        if (Leading) return;
        out_.go_to(planes_.begin + n - 2 * T.halo(), pass_.from.lines[0], pass_.to[0]);
        const Index last = pass_.level + T.depth;
        store(pass_.to[last & 1].data + out_.offset, newest);
        if constexpr (T.depth > 1) store(pass_.to[~last & 1].data + out_.offset, levels_[T.depth - 1][T.reach]);
    }

    const StencilPass<Real>& pass_;
    Real* shared_;
    Range planes_;
    int count_ = 0;  ///< With those that lead up to them.
    Cursor newest_;
    Cursor centre_;
    Cursor speed_;
    Cursor out_;

    // Beyond a wall, a thread holds images.
    int row_[T.rows];  ///< Where its first node of each row lies in a plane.
    int column_[T.columns];
    unsigned negated_ = 0;    ///< A bit for each node.
    unsigned core_rows_ = 0;  ///< A bit for each row that it stores.
    int core_columns_;
    bool is_whole_;  ///< Whether its columns are all within the walls.
    bool is_read_;
    bool is_updated_;
    bool warp_is_updated_;

    Nodes levels_[T.depth][queue] = {};
    Nodes older_ = {};
    Nodes k_[k_queue] = {};
    Nodes next_ = {};
    Nodes next_older_ = {};
    Nodes next_k_ = {};
};

template <class Real, Tiling T>
__device__ __forceinline__ void march(const StencilPass<Real>& pass, Real* shared) {
    March<Real, T>(pass, shared).run();
}

}  // namespace undula::wave
