// A whole step of a 2D or 3D grid in one pass, which moves 12 values a node and the medium's.
//
// A block marches along x, with a thread for each node of its core. E of the plane ahead, and the new H of
// the plane behind, stay in registers; the new H of the nodes beside comes through shared memory, at one
// barrier a plane. The block works H out a second time where it borders on those before it, so it reads
// nothing that they write, and the pass cannot be in place.
#pragma once

#include "maxwell/site.cuh"

namespace undula::maxwell {

template <class Real, int Count>
__device__ __forceinline__ void prefetch([[maybe_unused]] const Bundle<Real, Count>& bundle,
                                         [[maybe_unused]] int first, [[maybe_unused]] Index offset) {
#ifdef __CUDA_ARCH__
    UNDULA_UNROLL
    for (int c = first; c < first + 3; ++c)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(bundle.arrays[c] + offset));
#endif
}

template <class Real, Build B>
__device__ __forceinline__ void march(const Pass<Real, B.poles>& pass, Real* sheets) {
    const Scene<Real, B.poles>& scene = pass.scene;
    const auto rows = static_cast<int>(scene.lines[1].nodes);
    const auto columns = static_cast<int>(scene.lines[2].nodes);
    const unsigned side_by_side = ceil_div(columns, B.columns);
    const unsigned stacked = ceil_div(rows, B.rows);
    const Range planes =
        (Range{0, pass.chunk} + (pass.planes.begin + blockIdx.x / side_by_side / stacked * pass.chunk)) &
        pass.planes;

    const auto thread = static_cast<int>(threadIdx.x);
    const bool is_in_column = thread >= B.with_row();
    const int row = is_in_column ? thread - B.with_row() : (thread < B.core() ? thread / B.columns : -1);
    const int column = is_in_column ? -1 : thread % B.columns;
    const int y = static_cast<int>(blockIdx.x / side_by_side % stacked) * B.rows + row;
    const int z = static_cast<int>(blockIdx.x % side_by_side) * B.columns + column;
    const bool is_used = row < B.rows && y < rows && z < columns;
    const bool is_owner = is_used && thread < B.core();
    const Site<Real, B> site(scene, y < 0 ? rows - 1 : y, z < 0 ? columns - 1 : z);
    Real* sheet = sheets + (B.rank == 3 ? row + 1 : 0) * (B.columns + 1) + column + 1;

    const Index first = scene.looks_out(electric, 0, planes.begin) ? planes.begin : planes.begin - 1;
    Index offset = scene.from.offset(first);
    Triple<Real> e = is_used ? site.load(electric, offset) : Triple<Real>{};
    Pair<Real> behind;
    int turn = 3 * B.sheet();
    for (Index x = first; x < planes.end; ++x) {
        const bool is_written = is_owner && x >= planes.begin;
        const Index next_offset = scene.looks_out(magnetic, 0, x) ? offset : scene.from.offset(x + 1);
        const Index in_medium = scene.medium.offset(x);
        Triple<Real> ahead;
        Triple<Real> h;
        Triple<Real> gain;
        Triple<Real> keep;
        typename Site<Real, B>::Differences differences;
        if (is_written) {
            gain = site.coefficients(electric, in_medium);
            keep = site.coefficients(2, in_medium);
        }
        if (is_used) {
            ahead = site.load(electric, next_offset);
            h = site.load(magnetic, offset);
            if (B.lead > 0 && is_owner && x + B.lead + 1 < planes.end) {
                prefetch(scene.from, 0, scene.from.offset(x + B.lead + 1) + site.place());
                prefetch(scene.from, 3, scene.from.offset(x + B.lead) + site.place());
                UNDULA_UNROLL
                for (int which = 0; which < 3; ++which) {
                    if (B.varies[which])
                        prefetch(scene.medium, 3 * which, scene.medium.offset(x + B.lead) + site.place());
                }
            }
            differences[0] = site.difference(magnetic, 0, e, {{ahead[1], ahead[2]}});
            UNDULA_UNROLL
            for (int a = 1; a < B.rank; ++a)
                differences[a] = site.difference(magnetic, a, e,
                                                 site.load_across(electric, a, offset + site.beside(a, 1)));
            h = site.next_h(x, h, site.coefficients(magnetic, in_medium), differences, is_written);
            UNDULA_UNROLL
            for (int c = 0; c < 3; ++c) sheet[c * B.sheet()] = h[c];
        }
        __syncthreads();
        if (is_written) {
            differences[0] = site.difference(electric, 0, h, behind);
            UNDULA_UNROLL
            for (int a = 1; a < B.rank; ++a) {
                const Real* const below = sheet - (a == B.rank - 1 ? 1 : B.columns + 1);
                differences[a] = site.difference(
                    electric, a, h, {{below[across(a, 0) * B.sheet()], below[across(a, 1) * B.sheet()]}});
            }
            const Index out = scene.to.offset(x);
            site.store(magnetic, out, h);
            site.store(electric, out, site.next_e(x, e, keep, gain, differences));
        }
        behind = {{h[1], h[2]}};
        e = ahead;
        offset = next_offset;
        sheet += turn;
        turn = -turn;
    }
}

}  // namespace undula::maxwell
