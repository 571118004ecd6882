// Reuse in time on a GPU: a tile's steps, as passes that each take several.
//
// Such a pass cannot work in place, because a block reads what its neighbours are replacing. So passes go
// from the main bank to the spare and back. In a skewed tile each ends lower than the one before, and so
// leaves standing, in either bank, just those planes that the same pass of the next tile reads.
#pragma once

#include "device/device.hpp"
#include "fdtd/rule.hpp"

namespace undula::fdtd {

/// A kernel whose blocks each march through some planes.
struct Marches {
    Index planes = 0;
    Index side_by_side = 1;  ///< The blocks that cover a plane.
    Index resident = 1;      ///< Those that the card holds at once.
    Index longest = 1;
    Index lead = 0;  ///< What it costs to begin a march, in planes.
};

/// The planes of each. Their lead speaks for long marches, but the blocks should also fill the card a whole
/// number of times.
Index best_chunk(const Marches& marches);

class PassRule : public Rule {
public:
    void advance(const Window& window, const Trapezoid& work) final;

protected:
    /// With `any_depth`, `leap` takes any number of steps up to `depth`, and otherwise just that many.
    PassRule(const Device& device, const Layout& layout, int depth, bool any_depth)
        : device_(device), layout_(layout), depth_(depth), any_depth_(any_depth) {}

private:
    /// One step of `planes`, in place.
    virtual void step(const Bank& bank, Index level, const Range& planes) = 0;
    /// Writes `planes` as they are after `steps` steps.
    virtual void leap(const Bank& from, const Bank& to, Index level, int steps, const Range& planes) = 0;

    Device device_;
    Layout layout_;
    int depth_;
    bool any_depth_;
};

}  // namespace undula::fdtd
