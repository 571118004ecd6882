// The baseline for waves: order 2, a uniform medium, fixed walls, and one step in each pass over memory.
#pragma once

#include "core/grid.hpp"
#include "device/device.hpp"

namespace undula::bench {

struct PlainGrid {
    int rank = 1;
    /// The axes of the grid come last.
    Index nx = 1;
    Index ny = 1;
    Index nz = 1;
};

/// A node within the walls. `k` is the square of the Courant number.
template <int Rank, class Real>
UNDULA_HD Real plain_update(const PlainGrid& grid, Index n, Real k, const Real* u, const Real* older) {
    Real sum = u[n - 1] + u[n + 1];
    if constexpr (Rank > 1) sum += u[n - grid.nz] + u[n + grid.nz];
    if constexpr (Rank > 2) sum += u[n - grid.ny * grid.nz] + u[n + grid.ny * grid.nz];
    return (2 - 2 * Rank * k) * u[n] + k * sum - older[n];
}

/// `next` holds the older level on entry.
template <class Real>
void plain_step_on_gpu(gpu::Context& context, const PlainGrid& grid, Real k, const Real* u, Real* next);
template <class Real>
void plain_step_on_cpu(const Device& device, const PlainGrid& grid, Real k, const Real* u, Real* next);

}  // namespace undula::bench
