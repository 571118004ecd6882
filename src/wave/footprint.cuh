// The nodes of each plane that a thread of the marching kernel holds, and how it gets them.
#pragma once

#include "wave/launch.hpp"

namespace undula::wave {

/// What one instruction loads.
template <class Real>
struct alignas(16) Pack {
    static constexpr int size = 16 / sizeof(Real);
    Real values[size];
};

template <class Real, int Columns>
struct Row {
    static constexpr int pack = Pack<Real>::size;
    static_assert(Columns % pack == 0);
    Pack<Real> packs[Columns / pack];

    __device__ __forceinline__ Real& operator[](int c) { return packs[c / pack].values[c % pack]; }
    __device__ __forceinline__ Real operator[](int c) const { return packs[c / pack].values[c % pack]; }
};

/// A thread's share of a plane.
template <class Real, Tiling T>
struct Nodes {
    Row<Real, T.columns> rows[T.rows];

    __device__ __forceinline__ Real& operator[](int n) { return rows[n / T.columns][n % T.columns]; }
};

/// The nodes that a block stores. Its threads hold those and a halo.
template <Tiling T>
__device__ __forceinline__ Box core_of(unsigned block, const Line (&lines)[3], const Range& planes,
                                       Index chunk) {
    const auto across = static_cast<unsigned>(ceil_div<Index>(lines[2].nodes, T.core_columns()));
    const auto down = static_cast<unsigned>(ceil_div<Index>(lines[1].nodes, T.core_rows()));
    return {{(Range{0, chunk} + (planes.begin + block / across / down * chunk)) & planes,
             Range{0, T.core_rows()} + block / across % down * T.core_rows(),
             Range{0, T.core_columns()} + block % across * T.core_columns()}};
}

/// Beyond a wall, a thread holds images.
template <class Real, Tiling T>
class Footprint {
public:
    __device__ __forceinline__ Footprint(const Medium<Real>& medium, const Box& core) {
        const int team = static_cast<int>(threadIdx.x / T.lanes);
        const int lane = static_cast<int>(threadIdx.x % T.lanes);
        const Range rows = Range{0, T.rows} + (core[1].begin - T.row_halo() + team * T.rows);
        const Range columns = Range{0, T.columns} + (core[2].begin - T.column_halo() + lane * T.columns);
        const Range core_rows = core[1] & medium.lines[1].all();
        const Range core_columns = core[2] & medium.lines[2].all();
        const auto within = [&](int distance) {
            return !(rows & core_rows.widened(T.rank == 3 ? distance : 0)).empty() &&
                   !(columns & core_columns.widened(distance)).empty();
        };
        constexpr int teams_in_warp = warp / T.lanes;
        const Range warp_rows =
            Range{0, teams_in_warp * T.rows} + (rows.begin - team % teams_in_warp * T.rows);
        is_read = within(T.halo());
        is_updated = within(T.halo() - T.reach);
        warp_is_updated = T.rank < 3 || T.depth > 1 || !(warp_rows & core_rows).empty();
        is_whole_ = medium.lines[2].all().holds(columns);
        core_columns_ = static_cast<int>((columns & core_columns).size());

        const auto image_of = [&](int axis, Index place) {
            return medium.lines[axis].fold(is_read ? place : 0);
        };
        unsigned negated_columns = 0;
        UNDULA_UNROLL
        for (int c = 0; c < T.columns; ++c) {
            const Image image = image_of(2, columns.begin + c);
            column_[c] = static_cast<int>(image.node);
            negated_columns |= unsigned{image.negated} << c;
        }
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            const Image image = image_of(1, rows.begin + r);
            row_[r] = static_cast<int>(image.node) * medium.pitch + column_[0];
            negated_ |= (image.negated ? negated_columns ^ ((1U << T.columns) - 1) : negated_columns)
                        << r * T.columns;
            core_rows_ |= unsigned{core_columns_ > 0 && core_rows.contains(rows.begin + r)} << r;
        }
    }

    bool is_read;     ///< Whether the core depends on any of its nodes.
    bool is_updated;  ///< Whether it depends on their next level.
    bool warp_is_updated;

    __device__ __forceinline__ void load(const Real* plane, Nodes<Real, T>& nodes) const {
        if (is_whole_) {
            UNDULA_UNROLL
            for (int r = 0; r < T.rows; ++r)
                nodes.rows[r] = *reinterpret_cast<const Row<Real, T.columns>*>(plane + row_[r]);
            return;
        }
        UNDULA_UNROLL
        for (int n = 0; n < T.rows * T.columns; ++n)
            nodes[n] = plane[row_[n / T.columns] + column_[n % T.columns] - column_[0]];
    }

    /// Apart from the load, so that nothing waits for that before it has to.
    __device__ __forceinline__ Nodes<Real, T> with_signs(Nodes<Real, T> nodes, bool plane_is_negated) const {
        const unsigned negated = plane_is_negated ? ~negated_ : negated_;
        if (negated == 0) return nodes;
        UNDULA_UNROLL
        for (int n = 0; n < T.rows * T.columns; ++n) {
            if (negated >> n & 1) nodes[n] = -nodes[n];
        }
        return nodes;
    }

    __device__ __forceinline__ void prefetch([[maybe_unused]] const Real* plane) const {
#ifdef __CUDA_ARCH__
        if (T.rank == 2 && core_rows_ == 0) return;  // the next strip asks for these
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) asm volatile("prefetch.global.L2 [%0];" : : "l"(plane + row_[r]));
#endif
    }

    __device__ __forceinline__ void store(Real* plane, const Nodes<Real, T>& nodes) const {
        UNDULA_UNROLL
        for (int r = 0; r < T.rows; ++r) {
            if ((core_rows_ >> r & 1) == 0) continue;
            if (is_whole_) {
                *reinterpret_cast<Row<Real, T.columns>*>(plane + row_[r]) = nodes.rows[r];
                continue;
            }
            UNDULA_UNROLL
            for (int c = 0; c < T.columns; ++c) {
                if (c < core_columns_) plane[row_[r] + c] = nodes.rows[r][c];
            }
        }
    }

private:
    static_assert(T.rows * T.columns <= 32);

    int row_[T.rows];  ///< Where its first node of each row lies in a plane.
    int column_[T.columns];
    unsigned negated_ = 0;    ///< A bit for each node.
    unsigned core_rows_ = 0;  ///< A bit for each row that it stores.
    int core_columns_;
    bool is_whole_;  ///< Whether its columns are all within the walls.
};

}  // namespace undula::wave
