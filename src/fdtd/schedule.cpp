#include "fdtd/schedule.hpp"

#include <algorithm>

namespace undula::fdtd {
namespace {

/// The planes below a skewed tile's last range that its last pass reads.
Index margin(const Schedule& schedule, Index reach) {
    return (schedule.has_spare ? schedule.depth : 1) * reach;
}

}  // namespace

Sweep::Sweep(const Layout& layout, const Schedule& schedule, Index level, Index steps)
    : schedule_(schedule), nodes_(layout.line.nodes), reach_(layout.reach), level_(level), steps_(steps) {
    // On a periodic axis the whole sweep is a pyramid, which stands on the grid and its halo.
    const Index slope = layout.line.periodic() && schedule.kind != Kind::plain ? reach_ : 0;
    domain_ = {.base = layout.line.all().widened(slope * steps), .begin_slope = slope, .end_slope = -slope};
}

Index Sweep::tiles() const {
    if (schedule_.kind == Kind::plain) return 1;
    const Index beyond = schedule_.kind == Kind::skewed ? reach_ * steps_ - planes().begin : 0;
    return ceil_div(nodes_ + beyond, schedule_.width);
}

Tile Sweep::tile(Index n) const {
    const Range grid{0, nodes_};
    const auto work = [&](const Slant& tile) {
        return Trapezoid{.level = level_, .steps = steps_, .tile = tile, .domain = domain_};
    };
    if (schedule_.kind == Kind::plain) return {.span = grid, .load = {}, .store = {}, .work = work(domain_)};

    const Range slab{n * schedule_.width, (n + 1) * schedule_.width};
    const Index run = reach_ * steps_;
    if (schedule_.kind == Kind::pyramid) {
        const Range base = slab.widened(run);
        return {.span = base & planes(),
                .load = (n == 0 ? base : slab + run) & planes(),
                .store = slab & grid,
                .work = work({.base = base, .begin_slope = reach_, .end_slope = -reach_})};
    }
    const Range base = slab + planes().begin;
    return {.span = Range{base.begin - run - margin(schedule_, reach_), base.end} & planes(),
            .load = base & planes(),
            .store = (base + -run) & grid,
            .work = work({.base = base, .begin_slope = -reach_, .end_slope = -reach_})};
}

WindowSize::WindowSize(const Layout& layout, const Schedule& schedule)
    : swept(Sweep(layout, schedule, 0, schedule.height).planes()) {
    const Index run = layout.reach * schedule.height;
    Index span = swept.size();
    planes = span;
    if (schedule.kind == Kind::pyramid) {
        rings = schedule.slack > 0 ? 3 : 2;
        planes = span = schedule.width + 2 * run;
    } else if (schedule.kind == Kind::skewed) {
        span = schedule.width + run + margin(schedule, layout.reach);
        planes = span + schedule.slack * schedule.width;
    }
    if (schedule.has_spare) spare_planes = span;
}

double WindowSize::bytes(const Layout& layout) const {
    double sum = 0;
    for (const PlaneArray& array : layout.arrays) {
        const Index all = planes_of(array).size();
        const Index slots = rings * std::min(planes, all) + (array.is_state ? std::min(spare_planes, all) : 0);
        sum += static_cast<double>(slots) * static_cast<double>(array.plane_bytes);
    }
    return sum;
}

}  // namespace undula::fdtd
