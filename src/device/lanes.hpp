// A loop over independent items, of which each GPU thread takes one and each CPU vector several.
//
// A body has a UNDULA_HD member `template <class V> void run(Index first)`, which does the items from `first`
// on, one in each lane. For the GPU, instantiate gpu::for_each for OneLane<Body>.
#pragma once

#include <algorithm>

#include "device/for_each.hpp"
#include "device/simd.hpp"

namespace undula {

/// Arrays of items are this long, so that the last vector is whole.
inline Index padded_to_lanes(Index count) {
    return 8 * ceil_div<Index>(count, 8);
}

template <class Body>
struct OneLane {
    Body body;
    UNDULA_HD void operator()(const Point& point) const { body.template run<double>(point.offset); }
};

/// `cost` is the rough number of operations for an item, which decides how many threads to wake.
template <class Body>
void for_each_lane(const Device& device, Index count, Index cost, const Body& body) {
    if constexpr (gpu::built_in) {
        if (device.gpu()) return gpu::for_each(*device.gpu(), {.shape = {1, 1, count}}, OneLane<Body>{body});
    }
    const int threads = threads_for_items(count, cost / 4, device.threads());
    with_vector<double>(device.instructions(), [&]<class V>() {
        const Index vectors = ceil_div<Index>(count, Lanes<V>::count);
        parallel_for(threads, threads, [&](Index share, int) {
            Target<sizeof(V)>::run([&] {
                for (Index n = vectors * share / threads; n < vectors * (share + 1) / threads; ++n)
                    body.template run<V>(n * Lanes<V>::count);
            });
        });
    });
}

}  // namespace undula
