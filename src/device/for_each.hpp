// Loops and sums over the points of a grid, with one body for both devices.
//
// A body is a struct with a UNDULA_HD call operator. To run it on a GPU, instantiate gpu::for_each or
// gpu::reduce for it in a .cu file that includes for_each.cuh.
#pragma once

#include <algorithm>
#include <vector>

#include "core/grid.hpp"
#include "core/host.hpp"
#include "device/device.hpp"
#include "device/simd.hpp"

namespace undula {

struct Point {
    Index offset;  ///< In memory order.
    int index[3];
};

/// What a reduction gathers. It is in f64 whatever the fields are, and the maxima start from 0.
template <int Sums, int Maxima = 0>
struct Totals {
    static constexpr int size = Sums + Maxima;
    double values[size] = {};

    UNDULA_HD void add(int n, double value) { values[n] += value; }
    UNDULA_HD void raise(int n, double value) { values[n] = value > values[n] ? value : values[n]; }
    UNDULA_HD double operator[](int n) const { return values[n]; }

    UNDULA_HD static double merged(int n, double a, double b) { return n < Sums ? a + b : (b > a ? b : a); }
    UNDULA_HD void merge(const Totals& other) {
        for (int n = 0; n < size; ++n) values[n] = merged(n, values[n], other[n]);
    }
};

/// The next free place in a list that many threads add to.
UNDULA_HD int claim_place(int* count) {
#ifdef __CUDA_ARCH__
    return atomicAdd(count, 1);
#else
    return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
}

namespace gpu {
template <class Body>
void for_each(Context& context, const IndexBox& box, const Body& body);
template <class Body>
typename Body::Result reduce(Context& context, const IndexBox& box, const Body& body);
}  // namespace gpu

namespace cpu {

/// Fixed, so that sums do not depend on the number of threads.
inline constexpr Index chunk_size = 4096;

template <class Body>
void visit_chunk(const IndexBox& box, Index chunk, const Body& body) {
    const Shape& shape = box.shape;
    const int corner[3] = {static_cast<int>(box.first[0]), static_cast<int>(box.first[1]),
                           static_cast<int>(box.first[2])};
    const Index first = chunk * chunk_size;
    const Index end = std::min(first + chunk_size, volume(shape));
    auto x = static_cast<int>(first / shape[2] / shape[1]);
    auto y = static_cast<int>(first / shape[2] % shape[1]);
    auto z = static_cast<int>(first % shape[2]);
    for (Index offset = first; offset < end; ++offset) {
        body(Point{.offset = offset, .index = {corner[0] + x, corner[1] + y, corner[2] + z}});
        if (++z < shape[2]) continue;
        z = 0;
        if (++y < shape[1]) continue;
        y = 0;
        ++x;
    }
}

}  // namespace cpu

/// Calls `body(point)` at every point. Their indices count from `first`.
template <class Body>
void for_each(const Device& device, const Shape& shape, const Body& body, const Shape& first = {}) {
    if constexpr (gpu::built_in) {
        if (device.gpu()) return gpu::for_each(*device.gpu(), {first, shape}, body);
    }
    parallel_for(device.threads(), ceil_div(volume(shape), cpu::chunk_size),
                 [&](Index chunk, int) { cpu::visit_chunk({first, shape}, chunk, body); });
}

/// As many of `threads` as repay waking them for `count` items of roughly `cost` operations each.
inline int threads_for_items(Index count, Index cost, int threads) {
    return static_cast<int>(std::min<Index>(threads_for(count * cost / 16, threads), count));
}

/// Calls `body(point)` for each of `count` costly items, which the CPU's threads share however few they are.
/// Only the point's offset is set.
template <class Body>
void for_each_item(const Device& device, Index count, const Body& body, Index cost) {
    if (count == 0) return;
    if constexpr (gpu::built_in) {
        if (device.gpu()) return gpu::for_each(*device.gpu(), {.shape = {1, 1, count}}, body);
    }
    const int threads = threads_for_items(count, cost, device.threads());
    parallel_for(threads, threads, [&](Index share, int) {
        for (Index item = count * share / threads; item < count * (share + 1) / threads; ++item)
            body(Point{.offset = item, .index = {}});
    });
}

/// The same for a body whose `run<V>(item)` a CPU calls with its widest vector of doubles. Neighbouring items
/// cost alike, so the threads take them in turn.
template <class Body>
void for_each_item_in_vectors(const Device& device, Index count, const Body& body, Index cost) {
    if constexpr (gpu::built_in) {
        if (device.gpu() && count > 0) return gpu::for_each(*device.gpu(), {.shape = {1, 1, count}}, body);
    }
    const int threads = threads_for_items(count, cost, device.threads());
    with_vector<double>(device.instructions(), [&]<class V>() {
        parallel_for(threads, threads, [&](Index share, int) {
            Target<sizeof(V)>::run([&] {
                for (Index item = share; item < count; item += threads) body.template run<V>(item);
            });
        });
    });
}

/// Calls `body(point, totals)` at every point, and merges the totals in a fixed order.
template <class Body>
typename Body::Result reduce(const Device& device, const Shape& shape, const Body& body,
                             const Shape& first = {}) {
    using Sums = typename Body::Result;
    if constexpr (gpu::built_in) {
        if (device.gpu()) return gpu::reduce(*device.gpu(), {first, shape}, body);
    }
    std::vector<Sums> parts(ceil_div(volume(shape), cpu::chunk_size));
    parallel_for(device.threads(), std::ssize(parts), [&](Index chunk, int) {
        Sums part;
        cpu::visit_chunk({first, shape}, chunk, [&](const Point& point) { body(point, part); });
        parts[chunk] = part;
    });
    Sums total;
    for (const Sums& part : parts) total.merge(part);
    return total;
}

}  // namespace undula
