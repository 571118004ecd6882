// The GPU side of for_each.hpp.
#pragma once

#include <algorithm>

#include "device/for_each.hpp"

namespace undula::gpu {

inline constexpr int block_size = 256;
inline constexpr int warp_size = 32;

/// Walks a grid in strides of the whole launch.
struct Walk {
    Index size;
    unsigned ny;
    unsigned nz;
    int first[3];

    explicit Walk(const IndexBox& box)
        : size(volume(box.shape)),
          ny(box.shape[1]),
          nz(box.shape[2]),
          first{static_cast<int>(box.first[0]), static_cast<int>(box.first[1]),
                static_cast<int>(box.first[2])} {}

    int blocks(Index most) const {
        return static_cast<int>(std::min(ceil_div<Index>(size, block_size), most));
    }

    template <class Offset>
    __device__ Point point(Offset offset) const {
        const Offset row = offset / nz;
        return {static_cast<Index>(offset),
                {first[0] + static_cast<int>(row / ny), first[1] + static_cast<int>(row % ny),
                 first[2] + static_cast<int>(offset % nz)}};
    }

    template <class Visit>
    __device__ void operator()(const Visit& visit) const {
        const bool narrow = size >> 32 == 0;  // 64-bit division is several times slower
        const Index stride = Index{gridDim.x} * block_size;
#pragma unroll 4
        for (Index offset = Index{blockIdx.x} * block_size + threadIdx.x; offset < size; offset += stride) {
            visit(narrow ? point(static_cast<unsigned>(offset)) : point(offset));
        }
    }
};

template <class Body>
__global__ void __launch_bounds__(block_size) for_each_kernel(const Walk walk, const Body body) {
    walk(body);
}

template <class Body>
__global__ void __launch_bounds__(block_size)
    reduce_kernel(const Walk walk, const Body body, typename Body::Result* parts) {
    using Result = typename Body::Result;
    Result total;
    walk([&](const Point& point) { body(point, total); });

    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        Result other;
        for (int n = 0; n < Result::size; ++n) other.values[n] = __shfl_down_sync(~0U, total[n], distance);
        total.merge(other);
    }
    __shared__ double of_warp[block_size / warp_size][Result::size];
    if (threadIdx.x % warp_size == 0) {
        for (int n = 0; n < Result::size; ++n) of_warp[threadIdx.x / warp_size][n] = total[n];
    }
    __syncthreads();
    // A thread for each total, so that they cross the link in one write.
    const unsigned n = threadIdx.x;
    if (n >= Result::size) return;
    double value = of_warp[0][n];
    for (int warp = 1; warp < block_size / warp_size; ++warp)
        value = Result::merged(n, value, of_warp[warp][n]);
    parts[blockIdx.x].values[n] = value;
}

template <class Body>
void for_each(Context& context, const IndexBox& box, const Body& body) {
    const Walk walk(box);
    auto* const stream = static_cast<cudaStream_t>(context.stream());
    for_each_kernel<<<walk.blocks(1 << 20), block_size, 0, stream>>>(walk, body);
    context.check_launch();
}

template <class Body>
typename Body::Result reduce(Context& context, const IndexBox& box, const Body& body) {
    using Result = typename Body::Result;
    const Walk walk(box);
    // Not a property of the card, so neither is the order of the sums. The host merges a total from each.
    const int blocks = walk.blocks(std::clamp<Index>(walk.size / 4096, 256, 1024));
    auto* const parts = static_cast<Result*>(context.mailbox(Queue::work, blocks * sizeof(Result)));
    auto* const stream = static_cast<cudaStream_t>(context.stream());
    reduce_kernel<<<blocks, block_size, 0, stream>>>(walk, body, parts);
    context.check_launch();
    context.wait(context.mark(Queue::work));

    Result total;
    for (int block = 0; block < blocks; ++block) total.merge(parts[block]);
    return total;
}

}  // namespace undula::gpu
