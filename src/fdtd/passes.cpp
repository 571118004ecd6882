#include "fdtd/passes.hpp"

#include <algorithm>
#include <utility>

#include "fdtd/store.hpp"

namespace undula::fdtd {

Index best_chunk(const Marches& marches) {
    const auto rounds_of = [&](Index chunk) {
        return ceil_div(ceil_div(marches.planes, chunk) * marches.side_by_side, marches.resident);
    };
    const auto cost = [&](Index chunk) { return rounds_of(chunk) * (chunk + marches.lead); };
    const Index fewest = rounds_of(marches.longest);
    Index best = std::min(marches.planes, marches.longest);
    for (Index rounds = fewest; rounds < fewest + 8; ++rounds) {
        const Index chunk =
            ceil_div(marches.planes, std::max<Index>(rounds * marches.resident / marches.side_by_side, 1));
        if (chunk <= marches.longest && cost(chunk) < cost(best)) best = chunk;
    }
    return best;
}

/// No pass may be shallower than the one before it, or it would overwrite what the next tile needs.
void PassRule::advance(const Window& window, const Trapezoid& work) {
    Index passes = depth_ > 1 ? work.steps / depth_ : 0;
    Index singles = work.steps - passes * depth_;
    if (any_depth_ && depth_ > 1 && work.steps > 1) {
        passes = 2 * ceil_div<Index>(work.steps, 2 * depth_);
        singles = 0;
    }

    Index done = 0;
    for (; done < singles; ++done) {
        if (const Range planes = work.planes(done + 1); !planes.empty())
            step(window.main, work.level + done, planes);
    }
    const Bank* from = &window.main;
    const Bank* to = &window.spare;
    if (passes % 2 == 1) {
        copy_planes(device_, gpu::Queue::work, layout_, *to, *from, work.planes(done), true);
        std::swap(from, to);
    }
    for (; passes > 0; --passes) {
        const auto steps = static_cast<int>((work.steps - done) / passes);
        if (const Range planes = work.planes(done + steps); !planes.empty())
            leap(*from, *to, work.level + done, steps, planes);
        done += steps;
        std::swap(from, to);
    }
}

}  // namespace undula::fdtd
