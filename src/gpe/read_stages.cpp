// Each stage is read from a case of its own: the one before it, with the stage's changes laid over it.
#include "gpe/read_stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpe/keys.hpp"
#include "gpe/read_model.hpp"
#include "io/grid_reader.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

constexpr std::size_t max_stages = 1000;
constexpr Index max_axis_points = Index{1} << 26;
constexpr std::array changeable = {"grid", "model", "gas"};

/// The case as a stage sees it, with that stage's table as `evolve`.
struct StageCase {
    Case description;
    std::string key;
    bool changes_anything = false;
};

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

std::vector<StageCase> stage_cases(const Case& description) {
    const Setting evolve = Setting(description)["evolve"];
    if (!evolve) return {};
    const bool is_list = evolve.is_list() && !evolve.attachment();
    const std::vector<Setting> stages = is_list ? evolve.items("") : std::vector{evolve};
    if (stages.size() > max_stages) evolve.fail(fmt::format("a case has at most {} stages", max_stages));

    std::vector<StageCase> cases;
    Case current = description;
    for (const Setting& stage : stages) {
        const std::string key = is_list ? fmt::format("evolve.{}", cases.size()) : "evolve";
        if (!stage.is_table())
            stage.fail("write the heading [evolve], or [[evolve]] above each stage, with its keys below it");
        const Value& table = description.settings.at(key);
        current.settings.set("evolve", table);
        io::check_keys(current.settings, keys());
        refuse_stale_arrays(Setting(current)["model"], stage);
        bool changes_anything = static_cast<bool>(stage["noise"]);
        for (const char* const name : changeable) {
            if (!stage[name]) continue;
            if (!stage[name].is_table())
                stage[name].fail(
                    fmt::format("write the heading [evolve.{}], with the keys that change below it", name));
            overlay(current.settings, name, table.at(name));
            changes_anything = true;
        }
        if (stage["gas"] && !description.settings.find("gas"))
            stage["gas"].fail("the case has no [gas] to change");
        for (const char* const name : {"species", "number"}) {
            if (stage["gas"][name]) stage["gas"][name].fail("it cannot change during a run");
        }
        io::check_keys(current.settings, keys());
        cases.push_back({current, key, changes_anything});
    }
    return cases;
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
    if (duration / evolution.dt > max_steps)
        section["dt"].fail(fmt::format("t_end takes {:g} such steps, and the limit is {:g}",
                                       duration / evolution.dt, max_steps));
    if (steps_to_cover(duration, evolution.dt) == 0) section["dt"].fail("it dwarfs t_end; shorten it");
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
    stage_cases(description);
}

Noise read_noise(const Setting& section, std::uint64_t default_seed) {
    const Setting level = section["noise"];
    const Setting seed = section["seed"];
    if (level && level.number() < 0) level.fail("it cannot be negative");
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

    const std::vector<StageCase> cases = stage_cases(description);
    Evolution earlier;
    for (const StageCase& each : cases) {
        const Setting root(each.description);
        if (stages.back().evolve || each.changes_anything)
            add_stage(root, stages.back().evolve ? stages.back().evolve->t_end : 0);
        Stage& stage = stages.back();
        stage.key = each.key;
        stage.evolve = read_evolution(as_time(root["evolve"], units), stage, earlier,
                                      is_open_ended && &each == &cases.back());
        stage.noise = read_noise(root["evolve"], read_noise(top["initial"]).seed);
        stage.noise.stream = static_cast<int>(stages.size());
    }
    return stages;
}

}  // namespace undula::gpe
