// The stencil on a 2D or 3D grid, `depth` steps in one pass over memory.
//
// A block marches along x. Each thread keeps a few columns of every level in registers, 2 reach + 1 planes
// deep, with each level `reach` planes behind the one before. Neighbours along a row come by shuffle, and
// those across rows through shared memory, at one barrier a plane. A pass reads two levels and writes two,
// whatever its depth; a single step reads two and writes one.
#pragma once

#include "wave/shuffle.cuh"

namespace undula::wave {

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
        const int count = static_cast<int>(planes_.size()) + 2 * T.halo();
        request(0, count);
        // After this many planes the queues are back where they began, so shifting them moves no register.
#pragma unroll queue
        for (int n = 0; n < count; ++n) {
            take_in();
            if (n + 1 < count) request(n + 1, count);
            Real* const sheets = shared_ + n % 2 * T.depth * T.sheet();
            if constexpr (T.rank == 3) publish(sheets);
            UNDULA_UNROLL
            for (int t = 0; t + 1 < T.depth; ++t) levels_[t + 1][queue - 1] = step(t, sheets);
            const Nodes last = step(T.depth - 1, sheets);
            if (n < 2 * T.halo()) continue;
            const Index plane = planes_.begin + n - 2 * T.halo();
            store(pass_.to[(pass_.level + T.depth) & 1][plane], last);
            if constexpr (T.depth > 1) store(pass_.to[(pass_.level + T.depth - 1) & 1][plane], levels_[T.depth - 1][T.reach]);
        }
    }

private:
    static constexpr int queue = 2 * T.reach + 1;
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

    /// Starts the loads for the march's plane `n`. Nothing looks at them until the plane before is done.
    __device__ __forceinline__ void request(int n, int count) {
        const Medium<Real>& medium = pass_.from;
        const Index place = planes_.begin - T.halo() + n;
        const Image newest = medium.lines[0].stored(place);
        next_negated_ = newest.negated;
        if (is_read_) load(medium.u[pass_.level & 1][newest.node], next_);
        if (n >= 2 * T.reach) {
            const Image centre = medium.lines[0].stored(place - T.reach);
            next_older_negated_ = centre.negated;
            if (is_updated_) load(medium.u[~pass_.level & 1][centre.node], next_older_);
            if (T.variable && is_updated_) load(medium.k[centre.node], next_k_);
        }
        if (T.lookahead == 0 || n + T.lookahead >= count || core_rows_ == 0) return;
        const Index ahead = medium.lines[0].stored(place + T.lookahead).node;
        const Index behind = medium.lines[0].stored(place + T.lookahead - T.reach).node;
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            prefetch(medium.u[pass_.level & 1][ahead] + row_[r]);
            if (n + T.lookahead < 2 * T.reach) continue;
            prefetch(medium.u[~pass_.level & 1][behind] + row_[r]);
            if (T.variable) prefetch(medium.k[behind] + row_[r]);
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

    __device__ __forceinline__ void take_in() {
        UNDULA_UNROLL
        for (int t = 0; t < T.depth; ++t) {
            UNDULA_UNROLL
            for (int q = 0; q + 1 < queue; ++q) levels_[t][q] = levels_[t][q + 1];
        }
        UNDULA_UNROLL
        for (int q = k_queue - 1; q > 0; --q) k_[q] = k_[q - 1];
        levels_[0][queue - 1] = with_signs(next_, next_negated_);
        older_ = with_signs(next_older_, next_older_negated_);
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

    const StencilPass<Real>& pass_;
    Real* shared_;
    Range planes_;

    // Beyond a wall, a thread holds images.
    int row_[T.rows];  ///< Where its first node of each row lies in a plane.
    int column_[T.columns];
    unsigned negated_ = 0;    ///< A bit for each node.
    unsigned core_rows_ = 0;  ///< A bit for each row that it stores.
    int core_columns_;
    bool is_whole_;  ///< Whether its columns are all within the walls.
    bool is_read_;
    bool is_updated_;

    Nodes levels_[T.depth][queue] = {};
    Nodes older_ = {};
    Nodes k_[k_queue] = {};
    Nodes next_ = {};
    Nodes next_older_ = {};
    Nodes next_k_ = {};
    bool next_negated_ = false;
    bool next_older_negated_ = false;
};

template <class Real, Tiling T>
__device__ __forceinline__ void march(const StencilPass<Real>& pass, Real* shared) {
    March<Real, T>(pass, shared).run();
}

}  // namespace undula::wave
