#include "gpe/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "gpe/demand.hpp"
#include "gpe/read_case.hpp"
#include "gpe/report.hpp"
#include "gpe/splitting.hpp"
#include "gpe/verdict.hpp"
#include "io/field_reader.hpp"

namespace undula::gpe {
namespace {

// A check costs a third of a kick and a measurement five, so each takes about 1 % of the time.
constexpr Index kicks_between_checks = 50;
constexpr Index kicks_between_measurements = 500;
// Each also drains a GPU's queue, which on a small grid costs far more.
constexpr double gpu_seconds_between_looks = 0.05;
constexpr int highest_derivative = 16;

std::unique_ptr<Condensate> set_up(const Problem& problem, const Resources& resources,
                                   const Listener& listener) {
    const Placement placement = place(resources, demand_of(problem, resources, true));
    if (!placement.shortage.empty()) throw InputError(placement.shortage);
    if (!placement.warning.empty()) listener.on_warning(placement.warning);
    return make_condensate(problem, placement.device, resources.precision, listener);
}

/// An array, a function or a file might give other values now, so one that `key` does not set is kept.
void retain_stored_fields(Model& model, const Model& earlier, std::string_view key) {
    const auto retain = [&](FieldPointer& field, const FieldPointer& old, std::string_view name) {
        const bool is_set = key.ends_with("model") || key.find(name) != std::string_view::npos;
        if (field && old && !is_set && !old->on(old->grid()) && !field->on(field->grid())) field = old;
    };
    retain(model.absorber, earlier.absorber, "model.absorber");
    for (int j = 0; j < model.count(); ++j)
        retain(model.components[j].potential, earlier.components[j].potential, "model.potential");
}

}  // namespace

Driver::Driver(Case description, const Resources& resources, const Listener& listener)
    : description_(std::move(description)),
      precision_(resources.precision),
      problem_(read_case(description_, {.is_open_ended = true})),
      condensate_(set_up(problem_, resources, listener)) {
    watchdog_.restart(condensate_->stage());
    watchdog_.expect(problem_.initial.noise);
    // `set` must not need its file again.
    description_.settings.set("initial", Value::Table{{"seed", problem_.initial.noise.seed}});
    problem_.initial = {};
    std::ranges::for_each(warnings_for(problem_), listener.on_warning);
}

void Driver::require_no_search() const {
    if (is_searching_) throw InputError("the simulation cannot be used while it looks for its ground state");
}

void Driver::note_new_state() {
    problem_.search.shakes = false;
    watchdog_.restart_clean(condensate_->stage());
}

GroundState Driver::ground_state(const Listener& listener) {
    require_no_search();
    const Stage& stage = condensate_->stage();
    check_confined(stage.model, time(), problem_.units.energy_size);
    condensate_->measure();  // which throws if the state is not finite
    Relaxation relaxation;
    try {
        is_searching_ = true;
        relaxation =
            condensate_->relax(problem_.search, {.report = [&](const Progress& progress, const io::Keeper&) {
                                   return listener.on_progress(progress);
                               }});
        is_searching_ = false;
    } catch (...) {
        is_searching_ = false;
        throw;
    }
    note_new_state();
    starts_ = describe_starts(relaxation, problem_.units);
    const Judgement judgement = judge(relaxation, stage, problem_.units);
    if (!judgement.failure.empty()) throw RunError(judgement.failure);
    if (relaxation.was_stopped) return judgement.state;
    std::ranges::for_each(judgement.warnings, listener.on_warning);
    std::ranges::for_each(watchdog_.inspect(relaxation.best().found, time()), listener.on_warning);
    return judgement.state;
}

void Driver::advance_to(double t, const Listener& listener) {
    require_no_search();
    if (!std::isfinite(t) || t < time()) condensate_->steps_until(t);  // which refuses it
    while (stage_ + 1 < problem_.stages.size()) {
        const std::optional<Evolution> evolve = condensate_->stage().evolve;
        if (!evolve && t == time()) return;
        if (t <= time() || (evolve && t <= evolve->t_end + 1e-9 * evolve->dt)) break;
        if (evolve && time() < evolve->t_end && !advance_in_stage(evolve->t_end, listener)) return;
        enter_next_stage(listener);
    }
    advance_in_stage(t, listener);
}

void Driver::enter_next_stage(const Listener& listener) {
    const Stage& stage = problem_.stages[stage_ + 1];
    condensate_ = begin_stage(stage, condensate_->snapshot(), time(), listener);
    ++stage_;
    watchdog_.restart(condensate_->stage());
    watchdog_.expect(stage.noise);
    pace_ = {};
}

bool Driver::advance_in_stage(double t, const Listener& listener) {
    const Stopwatch wall;
    const auto kicks = [&](Index steps) {
        return steps * kicks_per_step(condensate_->stage().evolve->order);
    };
    Index left = condensate_->steps_until(t);
    // A drift shows only against an earlier measurement.
    if (!watchdog_.has_looked() && kicks(left) >= kicks_between_checks) inspect(listener);

    // The listener may look at the state, or change it.
    for (Index done = 0; left > pace_.burst(); left = condensate_->steps_until(t)) {
        const Index burst = pace_.burst();
        const Stopwatch stopwatch;
        condensate_->advance_to(condensate_->time_after(burst));
        device().synchronize();
        pace_.record(burst, stopwatch.seconds());
        count_kicks(kicks(burst), listener);
        done += burst;
        if (!listener.on_progress({.done = done, .total = done + left - burst, .seconds = wall.seconds()}))
            return false;
    }
    condensate_->advance_to(t);
    count_kicks(kicks(left), listener);
    return true;
}

void Driver::count_kicks(Index kicks, const Listener& listener) {
    unchecked_kicks_ += kicks;
    unmeasured_kicks_ += kicks;
    if (device().gpu() && since_look_.seconds() < gpu_seconds_between_looks) return;
    if (unmeasured_kicks_ >= kicks_between_measurements) inspect(listener);
    if (unchecked_kicks_ >= kicks_between_checks) check_finite();
}

void Driver::check_finite() {
    if (unchecked_kicks_ > 0) condensate_->check_finite();
    unchecked_kicks_ = 0;
    since_look_ = {};
}

Observables Driver::observables(const Listener& listener) {
    Observables found = inspect(listener);
    found.vortices = condensate_->vortices();
    return in_units(found, problem_.units);
}

Observables Driver::inspect(const Listener& listener) {
    require_no_search();
    const Measurement measurement = condensate_->measure();
    unchecked_kicks_ = unmeasured_kicks_ = 0;
    since_look_ = {};
    std::ranges::for_each(watchdog_.inspect(measurement, time()), listener.on_warning);
    return measurement.observables;
}

std::vector<Vortex> Driver::vortices() {
    require_no_search();
    return condensate_->vortices();
}

Image Driver::psi() {
    require_no_search();
    return condensate_->image(FrameField::psi, grid(), {});
}

DeviceArray Driver::derivative(std::span<const int> orders) {
    require_no_search();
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
    require_no_search();
    const Initial initial{.psi = io::array_state(psi, grid(), "psi")};
    const int components = condensate_->stage().model.count();
    if (std::ssize(initial.psi) != components) {
        throw InputError(
            fmt::format("psi: the case has {} components, and the array {}; they are its first axis",
                        components, initial.psi.size()));
    }
    condensate_->replace(initial, {});
    note_new_state();
}

void Driver::replace_on_device(const void* psi) {
    require_no_search();
    condensate_->replace(psi);
    note_new_state();
}

std::string Driver::place_of(std::string_view key) const {
    const Stage& stage = problem_.stages[stage_];
    if (stage_ > 0 && (key.starts_with("model.") || key.starts_with("gas.")))
        return fmt::format("{}.{}", stage.key, key);
    const std::string& table =
        stage.evolve || problem_.stages.size() == 1 ? stage.key : problem_.stages[1].key;
    const bool is_of_step =
        key == "evolve.dt" || key == "evolve.order" || key == "evolve.scheme" || key == "evolve.t_end";
    return is_of_step && !table.empty() ? table + std::string(key.substr(key.find('.'))) : std::string(key);
}

void Driver::set(std::string_view key, Value value, const Listener& listener) {
    require_no_search();
    const std::vector<std::string> sections{"model", "gas", "ground_state", "evolve", "constants"};
    const std::string_view section = key.substr(0, key.find('.'));
    if (std::ranges::count(sections, section) == 0) {
        throw InputError(fmt::format("\"{}\" cannot change in a simulation; the keys that can begin with {}",
                                     abridged(key), listing(sections)));
    }
    if (section == "constants" && key != section && !description_.settings.find(key))
        throw InputError(fmt::format("the case has no {}, so no formula would change", abridged(key)));
    if (section == "gas" && (!problem_.units.is_laboratory || key == "gas" || key.starts_with("gas.number") ||
                             key.starts_with("gas.species")))
        throw InputError(fmt::format("{} would change the atoms or the units; make a new simulation for that",
                                     abridged(key)));

    if (key == "model" && stage_ > 0)
        throw InputError("this stage has changed the model key by key; set its keys one by one");

    Case changed = description_;
    changed.settings.set(place_of(key), std::move(value));
    Problem problem =
        read_case(changed, {.is_open_ended = true, .components = condensate_->stage().model.count()});
    problem.search.shakes = problem_.search.shakes;
    const auto same = std::ranges::find(problem.stages, problem_.stages[stage_].key, &Stage::key);
    const std::size_t stage = same != problem.stages.end() && time() > 0
                                  ? same - problem.stages.begin()
                                  : std::min(stage_, problem.stages.size() - 1);
    if (problem.stages[stage].grid != grid())
        throw InputError(
            fmt::format("{} would change the grid; make a new simulation for that", abridged(key)));
    retain_stored_fields(problem.stages[stage].model, condensate_->stage().model, key);

    const bool had_warnings = !warnings_for(problem_).empty();
    condensate_ = condensate_->under(problem.stages[stage]);
    description_ = std::move(changed);
    problem_ = std::move(problem);
    stage_ = stage;
    watchdog_.restart(condensate_->stage());
    pace_ = {};
    if (!had_warnings) std::ranges::for_each(warnings_for(problem_), listener.on_warning);
}

}  // namespace undula::gpe
