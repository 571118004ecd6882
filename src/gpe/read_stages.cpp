// Each stage is read from a case of its own: the one before it, with the stage's changes laid over it.
#include "gpe/read_stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "gpe/keys.hpp"
#include "gpe/read_model.hpp"
#include "gpe/splitting.hpp"
#include "io/grid_reader.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

constexpr std::size_t max_stages = 1000;
constexpr std::size_t max_model_characters = 10'000'000;  // of all stages together
constexpr double max_noise = 1e6;
constexpr Index max_axis_points = Index{1} << 26;
constexpr std::array changeable = {"grid", "model", "gas"};

struct StageCase {
    Setting root;  ///< Of the case as the stage sees it, with that stage's table as `evolve`.
    std::string key;
    bool changes_anything = false;
    bool is_last = false;
};

/// Roughly, as it would be written.
std::size_t characters_in(const Value& value) {
    std::size_t count = 1 + (value.is_text() ? value.text().size() : 0);
    if (value.is_list()) {
        for (const Value& item : value.list()) count += characters_in(item);
    } else if (value.is_table()) {
        for (const Value::Entry& entry : value.table()) count += characters_in(entry.value);
    }
    return count;
}

void check_section(const char* name, const Value& section) {
    io::check_keys(Value::Table{{name, section}}, keys());
}

void overlay(Value& settings, const std::string& path, const Value& changes) {
    for (const auto& [key, value] : changes.table()) {
        const std::string inner = fmt::format("{}.{}", path, key);
        const Value* const earlier = settings.find(inner);
        if ((key == "dipolar" || key == "nonlocal") && value.is_table() && earlier && earlier->is_table()) {
            overlay(settings, inner, value);
        } else {
            settings.set(inner, value);
        }
    }
}

/// An array has values for one grid, and on a box of another size it would be stretched in silence.
void refuse_stale_arrays(const Setting& model, const Setting& stage) {
    for (const char* const name : {"potential", "absorber"}) {
        if (!stage["grid"] || stage["model"][name]) continue;
        for (const Setting& field :
             is_by_component(model[name], false) ? model[name].items("") : std::vector{model[name]}) {
            if (field.is_table() || (field.attachment() && field.attachment()->array))
                stage["grid"].fail(fmt::format(
                    "model.{} is an array for the earlier grid; give this stage its own, or 0", name));
        }
    }
}

/// Lays a stage's `table` over the settings of the one before. Says whether that has any change.
bool apply_changes(Value& settings, const Setting& stage, const Value& table) {
    if (stage["gas"] && !settings.find("gas")) stage["gas"].fail("the case has no [gas] to change");
    for (const char* const name : {"species", "number"}) {
        if (stage["gas"][name]) stage["gas"][name].fail("it cannot change during a run");
    }
    settings.set("evolve", table);
    bool changes_anything = static_cast<bool>(stage["noise"]);
    for (const char* const name : changeable) {
        if (!stage[name]) continue;
        if (!stage[name].is_table())
            stage[name].fail(
                fmt::format("write the heading [evolve.{}], with the keys that change below it", name));
        check_section(name, table.at(name));
        overlay(settings, name, table.at(name));
        changes_anything = true;
    }
    return changes_anything;
}

/// One copy of the case serves all stages in turn, so what `visit` is given does not outlast the call.
void for_each_stage(const Case& description, const std::function<void(const StageCase&)>& visit) {
    const Setting evolve = Setting(description)["evolve"];
    if (!evolve) return;
    const bool is_list = evolve.is_list() && !evolve.attachment();
    const std::vector<Setting> stages = is_list ? evolve.items("") : std::vector{evolve};
    if (stages.size() > max_stages) evolve.fail(fmt::format("a case has at most {} stages", max_stages));

    Case current = description;
    const Setting root(current);
    std::size_t characters = 0;
    for (std::size_t n = 0; n < stages.size(); ++n) {
        const Setting& stage = stages[n];
        const std::string key = is_list ? fmt::format("evolve.{}", n) : "evolve";
        if (!stage.is_table())
            stage.fail("write the heading [evolve], or [[evolve]] above each stage, with its keys below it");
        const Value& table = description.settings.at(key);
        check_section("evolve", table);
        refuse_stale_arrays(root["model"], stage);
        const bool changes_anything = apply_changes(current.settings, stage, table);
        for (const char* const name : changeable)
            characters += root[name] ? characters_in(current.settings.at(name)) : 0;
        if (characters > max_model_characters)
            stage.fail(
                fmt::format("each stage has a model of its own, and by this one they pass the limit of {} "
                            "characters; use fewer stages or shorter formulas",
                            max_model_characters));
        visit({root, key, changes_anything, n + 1 == stages.size()});
    }
}

/// The steps must be few enough to count, and long enough for a clock in f64.
void check_step(const Setting& dt, const Evolution& evolution, double duration) {
    constexpr double max_clock_steps = 1e15;
    if (duration / evolution.dt > max_steps)
        dt.fail(fmt::format("t_end takes {:g} such steps, and the limit is {:g}", duration / evolution.dt,
                            max_steps));
    if (steps_to_cover(duration, evolution.dt) == 0) dt.fail("it dwarfs t_end; shorten it");
    if (evolution.dt < 1e-30 || evolution.dt > 1e30) dt.fail("it must be from 1e-30 to 1e30; rescale time");
    if (evolution.t_end / evolution.dt > max_clock_steps)
        dt.fail(fmt::format("it is lost in rounding at t = {:g}; it must be at least {:g} of t_end",
                            evolution.t_end, 1 / max_clock_steps));
}

/// A rotation that grows later is caught in its step.
void check_turn(const Setting& dt, const Stage& stage, double step) {
    const double turn =
        std::abs(stage.model.rotation.at(stage.start)) * std::hypot(1, stage.model.damping) * step;
    if (turn > max_turn)
        dt.fail(
            fmt::format("the frame turns by {:g} radians within a step, and the limit is {:g}; shorten it",
                        turn, max_turn));
}

int read_order(const Setting& setting, Scheme scheme, const Model& model, int fallback) {
    const bool is_free = scheme == Scheme::splitting && !model.dissipates();
    if (!setting) return is_free ? fallback : 2;
    const double value = setting.number();
    if (value == 2 || (is_free && (value == 4 || value == 6))) return static_cast<int>(value);
    setting.fail(
        fmt::format("found {:g}, but {}", value,
                    is_free ? "the orders are 2, 4 and 6"
                    : scheme == Scheme::splitting
                        ? "with loss, an absorber or damping the order is 2, since higher ones step backwards"
                        : "the predictor-corrector is of order 2"));
}

/// `earlier` has what the stages before have asked for, and takes what this one does.
Evolution read_evolution(const Setting& section, const Stage& stage, Evolution& earlier, bool is_open_ended) {
    const Setting t_end = section["t_end"];
    Evolution evolution{.t_end = t_end || !is_open_ended ? t_end.positive() : 0,
                        .dt = section["dt"] || earlier.dt == 0 ? section["dt"].positive() : earlier.dt};
    if (!t_end) evolution.t_end = stage.start + evolution.dt;
    const double duration = evolution.t_end - stage.start;
    if (!(duration > 0))
        t_end.fail(
            fmt::format("the stage before ends at {:g}; t runs on, so give the time at which this one ends",
                        stage.start));
    check_step(section["dt"], evolution, duration);
    check_turn(section["dt"], stage, std::min(evolution.dt, duration));
    if (const Setting scheme = section["scheme"]) {
        evolution.scheme = static_cast<Scheme>(scheme.choice({"splitting", "predictor-corrector"}));
        if (evolution.scheme != Scheme::splitting && (stage.model.count() > 1 || stage.model.dissipates()))
            scheme.fail("it takes no mixture, loss, absorber or damping; use \"splitting\"");
    }
    evolution.order = read_order(section["order"], evolution.scheme, stage.model, earlier.order);
    earlier.dt = evolution.dt;
    if (section["order"]) earlier.order = evolution.order;
    return evolution;
}

}  // namespace

void check_keys(const Case& description) {
    Value settings = description.settings;
    if (settings.find("evolve")) settings.set("evolve", Value::Table{});
    io::check_keys(settings, keys());
    for_each_stage(description, [](const StageCase&) {});
}

Noise read_noise(const Setting& section, std::uint64_t default_seed) {
    const Setting level = section["noise"];
    const Setting seed = section["seed"];
    if (level && level.number() < 0) level.fail("it cannot be negative");
    if (level && level.number() > max_noise)
        level.fail(fmt::format("the limit is {:g}; it is a multiple of the largest |psi|", max_noise));
    return {.level = level ? level.number() : 0,
            .seed = seed ? seed.integer(0, Index{1} << 53) : default_seed};
}

Grid read_grid(const Setting& root, const Units& units) {
    return io::read_grid(as_length(root["grid"], units), {.most_points = max_axis_points});
}

std::vector<Stage> read_stages(const Case& description, int components, const Units& units,
                               bool is_open_ended) {
    std::vector<Stage> stages;
    const auto add_stage = [&](const Setting& root, double start) {
        const Grid grid = read_grid(root, units);
        if (!stages.empty() && grid.rank != stages.back().grid.rank)
            root["grid"]["points"].fail(
                fmt::format("a stage keeps the number of axes, which is {}", stages.back().grid.rank));
        stages.push_back(
            {.start = start, .grid = grid, .model = read_model(root, {grid, components, start, units})});
    };
    const Setting top(description);
    add_stage(top, 0);

    const std::uint64_t seed = read_noise(top["initial"]).seed;
    Evolution earlier;
    for_each_stage(description, [&](const StageCase& each) {
        if (stages.back().evolve || each.changes_anything)
            add_stage(each.root, stages.back().evolve ? stages.back().evolve->t_end : 0);
        const Setting section = each.root["evolve"];
        Stage& stage = stages.back();
        stage.key = each.key;
        stage.evolve = read_evolution(as_time(section, units), stage, earlier, is_open_ended && each.is_last);
        stage.noise = read_noise(section, seed);
        stage.noise.stream = static_cast<int>(stages.size());
    });
    return stages;
}

}  // namespace undula::gpe
