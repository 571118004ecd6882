#include "fdtd/passes.hpp"

#include <utility>

#include "fdtd/store.hpp"

namespace undula::fdtd {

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
