#include <algorithm>

#include "core/host.hpp"
#include "device/simd.hpp"
#include "plain_wave.hpp"

namespace undula::bench {
namespace {

template <int Rank, class Real>
void step(const Device& device, const PlainGrid grid, Real k, const Real* u, Real* next) {
    constexpr Index stretch = 1 << 14;
    const Index stretches = ceil_div(grid.nz, stretch);
    with_vector<Real>(device.instructions(), [&]<class V>() {
        parallel_for(device.threads(), grid.nx * grid.ny * stretches, [&](Index item, int) {
            const Index row = item / stretches;
            if (Rank > 1 && row % grid.ny % (grid.ny - 1) == 0) return;
            if (Rank > 2 && row / grid.ny % (grid.nx - 1) == 0) return;
            const Index first = row * grid.nz + std::max<Index>(item % stretches * stretch, 1);
            const Index end = row * grid.nz + std::min((item % stretches + 1) * stretch, grid.nz - 1);
            Target<sizeof(V)>::run([=] {
#pragma omp simd
                for (Index n = first; n < end; ++n) next[n] = plain_update<Rank>(grid, n, k, u, next);
            });
        });
    });
}

}  // namespace

template <class Real>
void plain_step_on_cpu(const Device& device, const PlainGrid& grid, Real k, const Real* u, Real* next) {
    (grid.rank == 1 ? step<1, Real> : (grid.rank == 2 ? step<2, Real> : step<3, Real>))(device, grid, k, u,
                                                                                        next);
}

template void plain_step_on_cpu(const Device&, const PlainGrid&, float, const float*, float*);
template void plain_step_on_cpu(const Device&, const PlainGrid&, double, const double*, double*);

}  // namespace undula::bench
