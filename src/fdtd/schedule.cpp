#include "fdtd/schedule.hpp"

#include <algorithm>

namespace undula::fdtd {
namespace {

/// Smaller ones do not reach the full speed of the link.
constexpr double smallest_copy = 8 << 20;

/// The planes below a skewed tile's last range that its last pass reads.
Index margin(const Schedule& schedule, Index reach) {
    return (schedule.has_spare ? schedule.depth : 1) * reach;
}

}  // namespace

Sweep::Sweep(const Layout& layout, const Schedule& schedule, Index level, Index steps)
    : schedule_(schedule), own_(layout.own()), reach_(layout.reach), level_(level), steps_(steps) {
    // With halos the whole sweep is a pyramid, which stands on them. A whole periodic grid needs them only in
    // tiles.
    const bool is_pyramid = layout.is_shared() || schedule.kind != Kind::plain;
    const Index low = is_pyramid && layout.is_open(0) ? reach_ : 0;
    const Index high = is_pyramid && layout.is_open(1) ? reach_ : 0;
    domain_ = {
        .base = {own_.begin - low * steps, own_.end + high * steps}, .begin_slope = low, .end_slope = -high};
}

Index Sweep::tiles() const {
    if (schedule_.kind == Kind::plain) return 1;
    const Index beyond = schedule_.kind == Kind::skewed ? reach_ * steps_ + own_.begin - planes().begin : 0;
    return ceil_div(own_.size() + beyond, schedule_.width);
}

std::vector<Trapezoid> Sweep::edges_first(Index depth) const {
    const Index run = reach_ * steps_;
    const auto work = [&](const Range& base, Index slope) {
        return Trapezoid{.level = level_, .steps = steps_, .tile = {base, slope, -slope}, .domain = domain_};
    };
    std::vector<Trapezoid> parts;
    Range rest{-far, far};
    if (domain_.begin_slope != 0) {
        rest.begin = own_.begin + depth + run;
        parts.push_back(work({planes().begin, rest.begin}, reach_));
    }
    if (domain_.end_slope != 0) {
        rest.end = own_.end - depth - run;
        parts.push_back(work({rest.end, planes().end}, reach_));
    }
    if (own_.size() < std::ssize(parts) * (depth + run)) return {tile(0).work};
    parts.push_back(work(rest, -reach_));
    return parts;
}

Tile Sweep::tile(Index n) const {
    const auto work = [&](const Slant& tile) {
        return Trapezoid{.level = level_, .steps = steps_, .tile = tile, .domain = domain_};
    };
    if (schedule_.kind == Kind::plain)
        return {.span = planes(), .load = {}, .store = {}, .work = work(domain_)};

    const Range slab{n * schedule_.width, (n + 1) * schedule_.width};
    const Index run = reach_ * steps_;
    if (schedule_.kind == Kind::pyramid) {
        const Range top = slab + own_.begin;
        const Range base = top.widened(run);
        return {.span = base & planes(),
                .load = (n == 0 ? base : top + run) & planes(),
                .store = top & own_,
                .work = work({.base = base, .begin_slope = reach_, .end_slope = -reach_})};
    }
    const Range base = slab + planes().begin;
    return {.span = Range{base.begin - run - margin(schedule_, reach_), base.end} & planes(),
            .load = base & planes(),
            .store = (base + -run) & own_,
            .work = work({.base = base, .begin_slope = -reach_, .end_slope = -reach_})};
}

WindowSize::WindowSize(const Layout& layout, const Schedule& schedule)
    : swept(Sweep(layout, schedule, 0, schedule.height).planes()), is_periodic(layout.line.periodic()) {
    const Index run = layout.reach * schedule.height;
    Index span = swept.size();
    planes = piece = span;
    if (schedule.kind == Kind::pyramid) {
        rings = schedule.slack > 0 ? 3 : 2;
        planes = span = schedule.width + 2 * run;
    } else if (schedule.kind == Kind::skewed) {
        span = schedule.width + run + margin(schedule, layout.reach);
        const double tile_bytes =
            layout.bytes() * static_cast<double>(schedule.width) / static_cast<double>(layout.own().size());
        piece =
            ceil_div(schedule.width, static_cast<Index>(std::clamp(tile_bytes / smallest_copy, 1.0, 16.0)));
        planes = span + (schedule.slack > 0 ? schedule.width : 0) + (schedule.slack > 1 ? piece : 0);
    }
    if (schedule.has_spare) spare_planes = span;
}

double WindowSize::bytes(const Layout& layout) const {
    double sum = 0;
    for (const PlaneArray& array : layout.arrays) {
        const Index all = planes_of(array).size();
        const Index slots =
            rings * std::min(planes, all) + (array.is_state ? std::min(spare_planes, all) : 0);
        sum += static_cast<double>(slots) * static_cast<double>(array.plane_bytes);
    }
    return sum;
}

double WindowSize::halo_bytes(const Layout& layout) const {
    return layout.bytes() * static_cast<double>(swept.size() - layout.own().size()) /
           static_cast<double>(layout.own().size());
}

}  // namespace undula::fdtd
