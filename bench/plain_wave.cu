#include "plain_wave.hpp"

namespace undula::bench {
namespace {

constexpr int threads = 256;
/// Of each thread, so that enough loads are in flight to fill the memory's bandwidth.
constexpr int nodes = 4;

template <int Rank, class Real>
__global__ void __launch_bounds__(threads)
    step(const PlainGrid grid, Real k, const Real* __restrict__ u, Real* __restrict__ next) {
    const Index row = (Rank > 2 ? (blockIdx.z + 1) * grid.ny : 0) + (Rank > 1 ? blockIdx.y + 1 : 0);
    const Index first = Index{blockIdx.x} * threads * nodes + threadIdx.x;
    const auto is_inside = [&](int n) {
        return first + n * threads > 0 && first + n * threads < grid.nz - 1;
    };
    Real values[nodes];
    for (int n = 0; n < nodes; ++n) {
        if (is_inside(n))
            values[n] = plain_update<Rank>(grid, row * grid.nz + first + n * threads, k, u, next);
    }
    for (int n = 0; n < nodes; ++n) {
        if (is_inside(n)) next[row * grid.nz + first + n * threads] = values[n];
    }
}

}  // namespace

template <class Real>
void plain_step_on_gpu(gpu::Context& context, const PlainGrid& grid, Real k, const Real* u, Real* next) {
    const dim3 blocks(ceil_div<Index>(grid.nz, threads * nodes), grid.rank > 1 ? grid.ny - 2 : 1,
                      grid.rank > 2 ? grid.nx - 2 : 1);
    const auto kernel = grid.rank == 1 ? step<1, Real> : (grid.rank == 2 ? step<2, Real> : step<3, Real>);
    kernel<<<blocks, threads, 0, static_cast<cudaStream_t>(context.stream())>>>(grid, k, u, next);
    context.check_launch();
}

template void plain_step_on_gpu(gpu::Context&, const PlainGrid&, float, const float*, float*);
template void plain_step_on_gpu(gpu::Context&, const PlainGrid&, double, const double*, double*);

}  // namespace undula::bench
