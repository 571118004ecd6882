#include "device/batched_lu.hpp"

#include <numeric>

#include "core/dense.hpp"
#include "core/host.hpp"

namespace undula {

BatchedLu::BatchedLu(const Device& device, int order, int sides, Index capacity)
    : order_(order),
      side_count_(sides),
      matrices_(device, capacity * order * order),
      sides_(device, capacity * order * sides),
      swaps_(device, capacity * order) {}

void BatchedLu::solve(Index count) {
    if constexpr (gpu::built_in) {
        if (swaps_.device().gpu()) return solve_with_cublas(count);
    }
    parallel_for(swaps_.device().threads(), count, [&](Index system, int) {
        const auto part = [&](const Buffer<Complex<double>>& all, Index size) {
            return std::span(reinterpret_cast<std::complex<double>*>(all.data()) + system * size, size);
        };
        int* const swaps = swaps_.data() + system * order_;
        std::iota(swaps, swaps + order_, 1);
        if (solve_by_lu(order_, part(matrices_, order_ * order_), part(sides_, order_ * side_count_)) < 0)
            swaps[0] = 0;
    });
}

}  // namespace undula
