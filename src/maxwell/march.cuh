// A whole step of a 2D or 3D grid in one pass, which moves 12 values a node and the medium's.
//
// A block marches along x, with a thread for each node of its core. E of the plane ahead, and the new H of
// the plane behind, stay in registers; the new H of the nodes beside comes through shared memory, at one
// barrier a plane. The block works H out a second time where it borders on those before it, so it reads
// nothing that they write, and the pass cannot be in place.
#pragma once

#include "maxwell/site.cuh"

namespace undula::maxwell {

template <class Real, Build B>
__device__ __forceinline__ void march_through(const Scene<Real, B.poles>& scene, const Range& planes,
                                              int first_row, int first_column, Real* sheets) {
    const auto rows = static_cast<int>(scene.lines[1].nodes);
    const auto columns = static_cast<int>(scene.lines[2].nodes);
    const auto thread = static_cast<int>(threadIdx.x);
    const bool is_in_column = thread >= B.with_row();
    const int row = is_in_column ? thread - B.with_row() : (thread < B.core() ? thread / B.columns : -1);
    const int column = is_in_column ? -1 : thread % B.columns;
    const int y = first_row + row;
    const int z = first_column + column;
    const bool is_used = row < B.rows && y < rows && z < columns;
    const bool is_owner = is_used && thread < B.core();
    Site<Real, B, unsigned> site(scene, y < 0 ? rows - 1 : y, z < 0 ? columns - 1 : z);
    Real* sheet = sheets + (B.rank == 3 ? row + 1 : 0) * (B.columns + 1) + column + 1;

    const Index first = scene.looks_out(electric, 0, planes.begin) ? planes.begin : planes.begin - 1;
    auto slots = Slots<unsigned>::of(scene, first);
    Triple<Real> e = is_used ? site.load(electric, slots.from) : Triple<Real>{};
    Pair<Real> behind;
    int turn = 3 * B.sheet();
    const Range alike = (scene.inner[0] & Range{first, planes.end}) + -first;
    const int alike_after = alike.empty() ? 0 : static_cast<int>(alike.begin);
    const int alike_before = alike.empty() ? 0 : static_cast<int>(alike.end);
    const auto count = static_cast<int>(planes.end - first);
    const int last_looking_in = scene.looks_out(magnetic, 0, planes.end - 1) ? count - 2 : count - 1;
    const int first_written = is_owner ? static_cast<int>(planes.begin - first) : count;
    for (int n = 0; n < count; ++n) {
        const bool is_written = n >= first_written;
        const Slots<unsigned> next = slots.next(scene);
        site.enter_plane(first + n, slots, n > alike_after && n < alike_before);
        Triple<Real> ahead;
        Triple<Real> h;
        Triple<Real> gain;
        Triple<Real> keep;
        Differences<Real> memories;
        Differences<Real> differences;
        if (is_written) {
            gain = site.coefficients(electric);
            keep = site.coefficients(keeping);
            memories = site.memories(electric);
        }
        if (is_used) {
            ahead = site.load(electric, n <= last_looking_in ? next.from : slots.from);
            h = site.load(magnetic, slots.from);
            const Triple<Real> gain_of_h = site.coefficients(magnetic);
            UNDULA_UNROLL
            for (int a = 1; a < B.rank; ++a)
                differences[a] = site.load_across(electric, a, slots.from, site.beside(a, 1));
            const auto memories_of_h = site.memories(magnetic);

            differences[0] = {{ahead[1], ahead[2]}};
            UNDULA_UNROLL
            for (int a = 0; a < B.rank; ++a) differences[a] = site.difference(magnetic, a, e, differences[a]);
            h = site.next_h(h, gain_of_h, differences, memories_of_h, is_written);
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
            site.store(magnetic, h);
            site.store(electric, site.next_e(e, keep, gain, differences, memories));
        }
        behind = {{h[1], h[2]}};
        e = ahead;
        slots = next;
        sheet += turn;
        turn = -turn;
    }
}

/// Most blocks meet no layer, and take code that has none, which gains 5 %.
template <class Real, Build B>
__device__ __forceinline__ void march(const Pass<Real, B.poles>& pass, Real* sheets) {
    const Scene<Real, B.poles>& scene = pass.scene;
    const unsigned side_by_side = ceil_div(static_cast<int>(scene.lines[2].nodes), B.columns);
    const unsigned stacked = ceil_div(static_cast<int>(scene.lines[1].nodes), B.rows);
    const Range planes =
        (Range{0, pass.chunk} + (pass.planes.begin + blockIdx.x / side_by_side / stacked * pass.chunk)) &
        pass.planes;
    const int row = static_cast<int>(blockIdx.x / side_by_side % stacked) * B.rows;
    const int column = static_cast<int>(blockIdx.x % side_by_side) * B.columns;
    if (B.layers && scene.inner[0].holds({planes.begin - 1, planes.end}) &&
        scene.inner[1].holds({row - 1, row + B.rows}) &&
        scene.inner[2].holds({column - 1, column + B.columns})) {
        march_through<Real, B.without_layers()>(scene, planes, row, column, sheets);
    } else {
        march_through<Real, B>(scene, planes, row, column, sheets);
    }
}

}  // namespace undula::maxwell
