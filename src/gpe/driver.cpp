#include "gpe/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "gpe/read_case.hpp"
#include "gpe/splitting.hpp"
#include "io/field_reader.hpp"

namespace undula::gpe {
namespace {

// A check costs a third of a kick and a measurement five, so each takes about 1 % of the time.
constexpr Index kicks_between_checks = 50;
constexpr Index kicks_between_measurements = 500;
// Each also drains a GPU's queue, which on a small grid costs far more.
constexpr double gpu_seconds_between_looks = 0.05;
constexpr int highest_derivative = 16;

Problem read_open_ended(Case description) {
    const Value* const dt = description.settings.find("evolve.dt");
    if (dt && !description.settings.find("evolve.t_end")) description.settings.set("evolve.t_end", *dt);
    return read_case(description);
}

std::unique_ptr<Condensate> set_up(const Problem& problem, const Resources& resources) {
    const Placement placement = place(resources, demand_of(problem, resources));
    if (!placement.shortage.empty()) throw InputError(placement.shortage);
    return make_condensate(problem, placement.device, resources.precision);
}

}  // namespace

Driver::Driver(Case description, const Resources& resources, const Listener& listener)
    : description_(std::move(description)),
      precision_(resources.precision),
      condensate_(set_up(read_open_ended(description_), resources)),
      watchdog_(condensate_->problem()) {
    description_.settings.set("initial", Value::Table{});  // `set` must not need its file again
    std::ranges::for_each(warnings_for(condensate_->problem()), listener.on_warning);
}

void Driver::advance_to(double t, const Listener& listener) {
    const Stopwatch wall;
    const auto kicks = [&](Index steps) {
        return steps * kicks_per_step(condensate_->problem().evolve->order);
    };
    Index left = condensate_->steps_until(t);
    // A drift shows only against an earlier measurement.
    if (!watchdog_.has_looked() && kicks(left) >= kicks_between_checks) observables(listener);

    // The listener may look at the state, or change it.
    for (Index done = 0; left > pace_.burst(); left = condensate_->steps_until(t)) {
        const Index burst = pace_.burst();
        const Stopwatch stopwatch;
        condensate_->advance_to(condensate_->time_after(burst));
        device().synchronize();
        pace_.record(burst, stopwatch.seconds());
        count(kicks(burst), listener);
        done += burst;
        if (!listener.on_progress({.done = done, .total = done + left - burst, .seconds = wall.seconds()}))
            return;
    }
    condensate_->advance_to(t);
    count(kicks(left), listener);
}

void Driver::count(Index kicks, const Listener& listener) {
    unchecked_kicks_ += kicks;
    unmeasured_kicks_ += kicks;
    if (device().gpu() && since_look_.seconds() < gpu_seconds_between_looks) return;
    if (unmeasured_kicks_ >= kicks_between_measurements) observables(listener);
    if (unchecked_kicks_ >= kicks_between_checks) check_finite();
}

void Driver::check_finite() {
    if (unchecked_kicks_ > 0) condensate_->check_finite();
    unchecked_kicks_ = 0;
    since_look_ = {};
}

Observables Driver::observables(const Listener& listener) {
    const Measurement measurement = condensate_->measure();
    unchecked_kicks_ = unmeasured_kicks_ = 0;
    since_look_ = {};
    std::ranges::for_each(watchdog_.inspect(measurement, time()), listener.on_warning);
    return measurement.observables;
}

DeviceArray Driver::derivative(std::span<const int> orders) {
    if (!orders.empty() && (std::ssize(orders) != grid().rank || std::ranges::min(orders) < 0 ||
                            std::ranges::max(orders) > highest_derivative)) {
        throw InputError(
            fmt::format("a derivative needs an order from 0 to {} for each of the grid's axes, as in {}",
                        highest_derivative, std::array{"[1]", "[1, 0]", "[1, 0, 0]"}[grid().rank - 1]));
    }
    std::array<int, 3> padded{};
    std::ranges::copy(orders, padded.begin());
    DeviceArray values = condensate_->derivative(padded);
    check_finite();
    return values;
}

void Driver::replace(const Array& psi) {
    condensate_->replace(*io::array_field(psi, grid(), "psi", {.complex = true}));
    watchdog_.restart(condensate_->problem());
}

void Driver::replace_on_device(const void* psi) {
    condensate_->replace(psi);
    watchdog_.restart(condensate_->problem());
}

void Driver::set(std::string_view key, Value value, const Listener& listener) {
    const std::string_view section = key.substr(0, key.find('.'));
    if (section != "model" && section != "evolve" && section != "constants") {
        throw InputError(fmt::format(
            "\"{}\" cannot change in a simulation; the keys that can begin with model, evolve or constants",
            abridged(key)));
    }
    if (section == "constants" && key != section && !description_.settings.find(key))
        throw InputError(fmt::format("the case has no {}, so no formula would change", abridged(key)));
    Case changed = description_;
    changed.settings.set(key, std::move(value));
    Problem problem = read_open_ended(changed);
    // An array, a function or a file might give other values now.
    const Value* const potential = changed.settings.find("model.potential");
    if (potential && !potential->is_text() && key != "model" && !key.starts_with("model.potential"))
        problem.model.potential = condensate_->problem().model.potential;
    if (problem.grid.nodes() != grid().nodes())
        throw InputError(
            fmt::format("{} would change the grid; make a new simulation for that", abridged(key)));
    const bool had_warnings = !warnings_for(condensate_->problem()).empty();
    condensate_ = condensate_->under(problem);
    description_ = std::move(changed);
    watchdog_.restart(condensate_->problem());
    pace_ = {};
    if (!had_warnings) std::ranges::for_each(warnings_for(problem), listener.on_warning);
}

}  // namespace undula::gpe
