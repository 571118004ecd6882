#include "fdtd/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/cadence.hpp"
#include "fdtd/report.hpp"

namespace undula::fdtd {
namespace {

/// A check reads the field once, which costs as much as a few steps that share a pass.
constexpr Index steps_between_checks = 1000;

}  // namespace

Driver::Driver(Scheme&& scheme, const Case& description, const Resources& resources,
               const Listener& listener) {
    const Placement placement = place(resources, scheme.demand(resources));
    if (!placement.shortage.empty()) throw InputError(placement.shortage);
    if (!placement.warning.empty()) listener.on_warning(placement.warning);
    const RunOptions options{.resources = resources, .on_warning = listener.on_warning};
    io::Job job(description, options, description.settings.at("solver").text());
    report_scheme(scheme, job);
    device_ = placement.device;
    field_ = std::move(scheme).start(device_);
}

void Driver::advance_to(double t, const Listener& listener) {
    if (!(t > time() - dt() && t / dt() <= max_steps)) {
        throw InputError(
            fmt::format("cannot advance from t = {:g} to {:g}; time goes forwards, for at most {:g} steps",
                        time(), t, max_steps));
    }
    const Stopwatch wall;
    const Index first = steps();
    const Index last = steps_to_cover(t, dt());
    const Plan& plan = field_->plan();
    const Index unit = plan.burst(0, 0);
    while (last - field_->level() >= unit) {
        take(std::min((last - field_->level()) / unit * unit, plan.burst(field_->level(), seconds_)));
        if (field_->level() >= checked_level_ + steps_between_checks) check();
        if (last - field_->level() >= unit &&
            !listener.on_progress({.done = steps_ - first, .total = last - first, .seconds = wall.seconds()}))
            return;
    }
    steps_ = std::max(steps_, last);
}

Wavefield& Driver::checked_field() {
    if (field_->level() < steps_) take(steps_ - field_->level());
    if (checked_level_ < steps_) check();
    return *field_;
}

std::vector<double> Driver::values(int component) {
    std::vector<double> all(grid().size());
    for (const Slab& slab : slabs(grid().shape()))
        checked_field().read(component, slab, std::span(all).subspan(slab.offset, slab.size()));
    return all;
}

void Driver::take(Index steps) {
    const Stopwatch stopwatch;
    field_->advance(steps);
    seconds_ += stopwatch.seconds();
    steps_ = std::max(steps_, field_->level());
}

void Driver::check() {
    field_->largest();
    checked_level_ = field_->level();
}

}  // namespace undula::fdtd
