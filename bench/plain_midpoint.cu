#include <cub/block/block_reduce.cuh>
#include <numeric>
#include <vector>

#include "plain_midpoint.hpp"

namespace undula::bench {
namespace {

constexpr int threads = 256;

/// A block to each row.
__global__ void __launch_bounds__(threads) sum_rows(int intervals, double h, double* rows) {
    const double y = (blockIdx.x + 0.5) * h;
    double sum = 0;
    for (auto i = static_cast<int>(threadIdx.x); i < intervals; i += threads)
        sum += sin(exp((i + 0.5) * h) + exp(y));
    using Reduce = cub::BlockReduce<double, threads>;
    __shared__ Reduce::TempStorage storage;
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0) rows[blockIdx.x] = sum;
}

}  // namespace

double plain_midpoint_on_gpu(gpu::Context& context, int intervals) {
    const double h = 5.0 / intervals;
    std::vector<double> rows(intervals);
    auto* const on_gpu = static_cast<double*>(context.scratch(intervals * sizeof(double)));
    sum_rows<<<intervals, threads, 0, static_cast<cudaStream_t>(context.stream())>>>(intervals, h, on_gpu);
    context.check_launch();
    context.copy(rows.data(), on_gpu, intervals * sizeof(double));
    return h * h * std::accumulate(rows.begin(), rows.end(), 0.0);
}

}  // namespace undula::bench
