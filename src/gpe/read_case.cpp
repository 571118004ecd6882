#include "gpe/read_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gpe/read_model.hpp"
#include "gpe/read_stages.hpp"
#include "gpe/report.hpp"
#include "io/field_reader.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

constexpr int max_vortices = 10'000;  // each unit of charge costs a product at every point
constexpr std::size_t max_integrals = 100;
constexpr std::size_t max_name_length = 100;
constexpr int max_starts = 1000;

int checked_count(const Setting& setting, std::size_t components) {
    if (components < 1 || components > max_components)
        setting.fail(fmt::format(
            "a list here has an entry for each component, of which there are from 1 to {}, but this has {}",
            max_components, components));
    return static_cast<int>(components);
}

/// Empty if it is absent.
std::vector<FieldPointer> read_psi(const Setting& setting, const Grid& grid) {
    if (!setting) return {};
    if (!is_by_component(setting, false)) return io::read_state(setting, grid);
    const std::vector<Setting> items = setting.items("");
    checked_count(setting, items.size());  // before any file is opened
    std::vector<FieldPointer> fields;
    for (const Setting& item : items) {
        const std::vector<FieldPointer> own = io::read_state(item, grid);
        if (own.size() > 1)
            item.fail("it holds a whole mixture; give it as initial.psi itself, without brackets");
        fields.push_back(own.front());
    }
    return fields;
}

/// By the first key that has an entry for each. The others are held to it as they are read.
int count_components(const Setting& root, std::size_t fields) {
    const Setting psi = root["initial"]["psi"];
    if (fields > 1 || is_by_component(psi, false)) return checked_count(psi, fields);
    const Setting model = root["model"];
    const Setting gas = root["gas"];
    for (const Setting& setting :
         {root["initial"]["mass"], gas["number"], gas["species"], gas["scattering_length"], model["contact"],
          model["coupling"], model["kinetic"]}) {
        if (is_by_component(setting)) return checked_count(setting, setting.items("").size());
    }
    const Setting potential = model["potential"];
    return is_by_component(potential, false) ? checked_count(potential, potential.items("").size()) : 1;
}

FieldPointer trap_gaussian(const Stage& stage, const Component& component) {
    std::string exponent;
    for (int a = 0; a < stage.grid.rank; ++a) {
        const double frequency = stage.model.trap[a].at(0);
        exponent +=
            fmt::format(" - {}*{}^2", frequency > 0 ? component.inertia * frequency : 1, axis_names[a]);
    }
    return std::make_shared<FormulaField>(
        stage.grid, "initial.psi (by default, a Gaussian at the origin)",
        Formula("exp((" + exponent + ")/2)", {.variables = FormulaField::variables(stage.grid.rank, false)}));
}

std::vector<double> read_masses(const Setting& setting, int components) {
    if (!setting) return {};
    if (!is_by_component(setting)) return {setting.positive()};
    std::vector<double> masses;
    for (const Setting& item : by_component(setting, components)) {
        masses.push_back(item.number());
        if (masses.back() < 0) item.fail("it cannot be negative");
    }
    if (std::ranges::max(masses) == 0) setting.fail("at least one must be positive");
    return masses;
}

std::vector<Core> read_vortices(const Setting& setting, const Grid& grid) {
    if (!setting) return {};
    const std::vector<Setting> items = setting.items("[[1, 0], [-1, 0]]");
    if (grid.rank < 2 && !items.empty()) setting.fail("a vortex needs two axes or three, and the grid has 1");
    std::vector<Core> cores;
    int count = 0;
    for (const Setting& item : items) {
        const std::vector<Setting> parts = item.is_list() ? item.items("") : std::vector<Setting>();
        if (parts.size() != 2 && parts.size() != 3)
            item.fail("give each vortex as [x, y] or [x, y, charge], in a list: [[1, 0], [-1, 0, -1]]");
        cores.push_back({.x = parts[0].number(),
                         .y = parts[1].number(),
                         .charge = parts.size() == 3 ? static_cast<int>(parts[2].integer(-100, 100)) : 1});
        count += std::max(std::abs(cores.back().charge), 1);
        if (count > max_vortices)
            setting.fail(
                fmt::format("the limit is {} vortices, and one of charge 2 counts twice", max_vortices));
    }
    return cores;
}

Initial read_initial(const Setting& root, std::vector<FieldPointer> psi, const Stage& stage,
                     const Units& units) {
    const Setting section = root["initial"];
    const Setting number = root["gas"]["number"];
    const int components = stage.model.count();
    Initial initial{.psi = std::move(psi),
                    .vortices = read_vortices(as_length(section["vortices"], units), stage.grid),
                    .noise = read_noise(section),
                    .masses = read_masses(number ? number : section["mass"], components)};
    if (number && section["mass"] && read_masses(section["mass"], components) != initial.masses)
        section["mass"].fail("the mass is the number of atoms, which gas.number gives; leave this out");
    if (!initial.psi.empty()) {
        initial.psi.resize(components, FieldPointer(initial.psi.front()));
        return initial;
    }
    if (initial.masses.empty() && units.is_laboratory)
        number.fail("this key is missing; give the number of atoms");
    if (initial.masses.empty()) initial.masses.assign(components, 1);
    for (const Component& component : stage.model.components)
        initial.psi.push_back(trap_gaussian(stage, component));
    return initial;
}

Search read_search(const Setting& root, const Units& units) {
    const Setting section = root["ground_state"];
    Search search{.is_default = !section["tolerance"], .seed = read_noise(root["initial"]).seed};
    if (!search.is_default) search.tolerance = section["tolerance"].positive();
    search.tolerance *= units.energy_size;
    if (const Setting starts = section["starts"])
        search.starts = static_cast<int>(starts.integer(1, max_starts));
    if (const Setting most = section["max_iterations"])
        search.max_iterations = most.integer(1, Index{1} << 40);
    return search;
}

FrameField read_frame_field(const Setting& name, int rank) {
    const auto field =
        static_cast<FrameField>(name.choice({frame_field_names.begin(), frame_field_names.end()}));
    const bool is_column = field >= FrameField::column_x && field <= FrameField::column_z;
    if (is_column && rank == 1) name.fail("a column density needs two axes or three, and the grid has 1");
    if (field == FrameField::column_z && rank == 2) name.fail("the grid has no z axis; ask for \"density\"");
    return field;
}

std::vector<Integral> read_integrals(const Setting& section, const Stage& stage) {
    const auto entries = section.entries();
    if (entries.size() > max_integrals) section.fail(fmt::format("the limit is {} integrals", max_integrals));
    std::vector<std::string> variables = FormulaField::variables(stage.grid.rank, true);
    variables.emplace_back("density");
    std::vector<Integral> integrals;
    for (const auto& [name, formula] : entries) {
        if (!Formula::is_name(name))
            formula.fail("a name is ASCII letters, digits and _, and starts with no digit");
        if (name.size() > max_name_length)
            formula.fail(fmt::format("a name has at most {} characters", max_name_length));
        if (is_observable(name))
            formula.fail("the observables have a column of this name already; choose another");
        if (formula.is_text() && std::ranges::count(Formula::names_in(formula.text()), "psi") > 0)
            formula.fail("an integral knows no psi; write density for |psi|^2");
        integrals.push_back({name, formula.formula(variables)});
    }
    return integrals;
}

Output read_output(const Setting& section, const Stage& stage, const Units& units) {
    Output output{.integrals = read_integrals(section["integrals"], stage)};
    if (const Setting every = as_time(section["every"], units)) output.every = every.positive();
    if (const Setting every = as_time(section["fields_every"], units)) output.fields_every = every.positive();
    if (const Setting fields = section["fields"]) {
        output.is_default = false;
        output.fields.clear();
        for (const Setting& name : fields.items(R"(["psi", "density"])")) {
            const FrameField field = read_frame_field(name, stage.grid.rank);
            if (std::ranges::count(output.fields, field) == 0) output.fields.push_back(field);
        }
    }
    return output;
}

}  // namespace

Problem read_case(const Case& description, const Reading& reading) {
    const Setting root(description);
    root["solver"].choice({"gpe"});
    check_keys(description);

    Problem problem{.units = root["gas"] ? laboratory_units : Units{}};
    const Units& units = problem.units;
    const bool has_state = reading.components > 0;
    const std::vector<FieldPointer> psi =
        has_state ? std::vector<FieldPointer>() : read_psi(root["initial"]["psi"], read_grid(root, units));
    const int components = has_state ? reading.components : count_components(root, psi.size());
    problem.stages = read_stages(description, components, units, reading.is_open_ended);
    const Stage& first = problem.stages.front();
    if (!has_state) problem.initial = read_initial(root, psi, first, units);
    problem.search = read_search(root, units);
    problem.search.shakes = !has_state && psi.empty() && components > 1;
    problem.relaxes = static_cast<bool>(root["ground_state"]);
    if (problem.relaxes && !has_state) check_confined(first.model, 0, units.energy_size);
    problem.output = read_output(root["output"], first, units);
    return problem;
}

}  // namespace undula::gpe
