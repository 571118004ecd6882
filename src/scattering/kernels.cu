// The scattering solver's kernels that are compiled ahead of time.
#include "device/for_each.cuh"
#include "device/lanes.hpp"
#include "scattering/curves.hpp"
#include "scattering/pion_exchange.hpp"
#include "scattering/radial_equation.hpp"
#include "scattering/reference.hpp"
#include "scattering/score.hpp"
#include "scattering/system.hpp"

namespace undula::gpu {

template void for_each(Context&, const IndexBox&, const scattering::TabulateChiral&);
template void for_each(Context&, const IndexBox&, const scattering::AssembleLu&);
template void for_each(Context&, const IndexBox&, const scattering::ReadLu&);
template void for_each(Context&, const IndexBox&, const scattering::RadialPhases&);
template void for_each(Context&, const IndexBox&, const scattering::EvaluateCurve&);
template void for_each(Context&, const IndexBox&, const OneLane<scattering::Score<scattering::LowRank>>&);
template void for_each(Context&, const IndexBox&,
                       const OneLane<scattering::Score<scattering::Solved<double>>>&);

}  // namespace undula::gpu

namespace undula::scattering {
namespace {

struct Block {
    static constexpr bool is_parallel = true;

    template <class F>
    UNDULA_HD void each([[maybe_unused]] int first, [[maybe_unused]] int end,
                        [[maybe_unused]] const F& f) const {
#ifdef __CUDA_ARCH__
        __syncthreads();
        for (int n = first + threadIdx.x; n < end; n += blockDim.x) f(n);
        __syncthreads();
#endif
    }
};

template <int Waves>
__global__ void __launch_bounds__(512)
    solve_kernel(const __grid_constant__ Batch<double> batch, Index items, double* work, Index work_size) {
    for (Index item = blockIdx.x; item < items; item += gridDim.x) {
        solve(Bordered<Waves, double, double>(batch, item / batch.samples.count, item % batch.samples.count),
              work + blockIdx.x * work_size, Block{});
    }
}

}  // namespace

template <int Waves>
void solve_in_blocks(gpu::Context& context, const gpu::Launch& launch, const Batch<double>& batch,
                     Index items, double* work, Index work_size) {
    auto* const stream = static_cast<cudaStream_t>(context.stream());
    solve_kernel<Waves><<<launch.blocks, launch.threads, 0, stream>>>(batch, items, work, work_size);
    context.check_launch();
}

template void solve_in_blocks<1>(gpu::Context&, const gpu::Launch&, const Batch<double>&, Index, double*,
                                 Index);
template void solve_in_blocks<2>(gpu::Context&, const gpu::Launch&, const Batch<double>&, Index, double*,
                                 Index);

}  // namespace undula::scattering
