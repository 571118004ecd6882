#include "gpe/read_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/field_reader.hpp"
#include "io/grid_reader.hpp"
#include "io/setting.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

constexpr Index max_axis_points = Index{1} << 26;

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"gpe\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"grid.points", "required", "Points along each of 1 to 3 axes"},
    {"grid.box", "required", "`[lower, upper]` for each axis; periodic, with the upper end left out"},
    {"model.kinetic", "0.5", "ε, the factor of −∇²"},
    {"model.trap", "none", "ω for each axis; may depend on t"},
    {"model.potential", "none", "A real field, added to the trap; may depend on t"},
    {"model.contact", "0", "β; may depend on t"},
    {"model.lhy", "0", "g; may depend on t"},
    {"model.rotation", "0", "Ω, about z; needs two axes or three; may depend on t"},
    {"model.dipolar.strength", "required", "λ; needs three axes; may depend on t"},
    {"model.dipolar.axis", "`[0, 0, 1]`", "The dipoles' direction, of any length; may depend on t"},
    {"model.dipolar.boundary", "`\"free\"`", "`\"free\"`, `\"periodic\"` or `\"sphere\"`"},
    {"model.nonlocal.strength", "required", "κ; may depend on t"},
    {"model.nonlocal.kernel", "required", "K, a smooth formula in x, y, z; in free space"},
    {"initial.psi", "exp(−Σ ωⱼxⱼ²/2) at mass 1",
     "A complex field; the default takes ω = 1 on untrapped axes"},
    {"initial.mass", "as given", "Rescales psi to this integral of the density"},
    {"evolve.t_end", "required", "The last step is shortened to end here"},
    {"evolve.dt", "required", "The time step"},
    {"evolve.order", "4", "2, 4 or 6"},
    {"evolve.scheme", "`\"splitting\"`", "Or `\"predictor-corrector\"`, which is of order 2 and unstable"},
    {"output.every", "up to 100 rows", "Time between rows of observables"},
    {"output.fields_every", "the last state", "Time between frames, from t = 0"},
    {"output.fields", "`[\"psi\"]`, with a density for VTK", "Any of `\"psi\"` and `\"density\"`"},
});

Dipolar read_dipolar(const Setting& section, const Grid& grid) {
    if (grid.rank != 3)
        section.fail(fmt::format("the dipolar term needs three axes, and the grid has {}", grid.rank));
    Dipolar dipolar{.strength = section["strength"].parameter()};
    if (const Setting axis = section["axis"]) {
        std::ranges::transform(axis.items(3, "[0, 0, 1]"), dipolar.axis.begin(), &Setting::parameter);
        if (std::ranges::all_of(dipolar.axis, [](const Parameter& n) { return n.at(0) == 0; })) {
            axis.fail("it has no direction; give one, as in [0, 0, 1]");
        }
    }
    if (const Setting boundary = section["boundary"]) {
        dipolar.boundary = static_cast<DipolarBoundary>(boundary.choice({"free", "periodic", "sphere"}));
    }
    return dipolar;
}

Nonlocal read_nonlocal(const Setting& section, const Grid& grid) {
    const Setting kernel = section["kernel"];
    return {.strength = section["strength"].parameter(),
            .kernel = std::make_shared<FormulaField>(
                offsets(grid), kernel.label(), kernel.formula(FormulaField::variables(grid.rank, false)))};
}

Model read_model(const Setting& section, const Grid& grid) {
    Model model;
    if (const Setting kinetic = section["kinetic"]) model.kinetic = kinetic.positive();
    if (const Setting trap = section["trap"]) {
        const std::vector<Setting> frequencies = trap.items(grid.rank, "one frequency for each axis");
        for (int a = 0; a < grid.rank; ++a) {
            model.trap[a] = frequencies[a].parameter();
            if (model.trap[a].at(0) < 0) {
                frequencies[a].fail(
                    "a frequency cannot be negative; write an inverted trap as model.potential");
            }
        }
    }
    if (const Setting potential = section["potential"])
        model.potential = io::read_field(potential, grid, {.moving = true});
    if (const Setting contact = section["contact"]) model.contact = contact.parameter();
    if (const Setting lhy = section["lhy"]) model.lhy = lhy.parameter();
    if (const Setting rotation = section["rotation"]) {
        model.rotation = rotation.parameter();
        if (grid.rank < 2 && model.rotates())
            rotation.fail("rotation needs two axes or three, and the grid has 1");
    }
    if (const Setting dipolar = section["dipolar"]) model.dipolar = read_dipolar(dipolar, grid);
    if (const Setting nonlocal = section["nonlocal"]) model.nonlocal = read_nonlocal(nonlocal, grid);
    return model;
}

FieldPointer trap_gaussian(const Grid& grid, const Model& model) {
    std::string exponent;
    for (int a = 0; a < grid.rank; ++a) {
        const double frequency = model.trap[a].at(0);
        exponent += fmt::format(" - {}*{}^2", frequency > 0 ? frequency : 1, axis_names[a]);
    }
    return std::make_shared<FormulaField>(
        grid, "initial.psi (by default, a Gaussian at the origin)",
        Formula("exp((" + exponent + ")/2)", {.variables = FormulaField::variables(grid.rank, false)}));
}

Initial read_initial(const Setting& section, const Grid& grid, const Model& model) {
    const Setting psi = section["psi"];
    Initial initial = psi ? Initial{.psi = io::read_field(psi, grid, {.complex = true})}
                          : Initial{.psi = trap_gaussian(grid, model), .mass = 1};
    if (const Setting mass = section["mass"]) initial.mass = mass.positive();
    return initial;
}

Evolution read_evolution(const Setting& section) {
    Evolution evolution{.t_end = section["t_end"].positive(), .dt = section["dt"].positive()};
    const double steps = evolution.t_end / evolution.dt;
    if (steps > max_steps)
        section["dt"].fail(
            fmt::format("t_end takes {:g} such steps, and the limit is {:g}", steps, max_steps));
    if (steps_to_cover(evolution.t_end, evolution.dt) == 0) section["dt"].fail("it dwarfs t_end; shorten it");
    if (const Setting scheme = section["scheme"]) {
        evolution.scheme = static_cast<Scheme>(scheme.choice({"splitting", "predictor-corrector"}));
    }
    const bool splits = evolution.scheme == Scheme::splitting;
    evolution.order = splits ? 4 : 2;
    if (const Setting order = section["order"]) {
        const double value = order.number();
        if (value != 2 && !(splits && (value == 4 || value == 6))) {
            order.fail(
                fmt::format("found {:g}, but {}", value,
                            splits ? "the orders are 2, 4 and 6" : "the predictor-corrector is of order 2"));
        }
        evolution.order = static_cast<int>(value);
    }
    return evolution;
}

Output read_output(const Setting& section) {
    Output output;
    if (const Setting every = section["every"]) output.every = every.positive();
    if (const Setting every = section["fields_every"]) output.fields_every = every.positive();
    if (const Setting fields = section["fields"]) {
        output.is_default = false;
        output.fields.clear();
        for (const Setting& name : fields.items(R"(["psi", "density"])")) {
            const auto field = static_cast<FrameField>(name.choice({"psi", "density"}));
            if (std::ranges::count(output.fields, field) == 0) output.fields.push_back(field);
        }
    }
    return output;
}

}  // namespace

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description) {
    const Setting root(description);
    root["solver"].choice({"gpe"});
    io::check_keys(description.settings, keys());

    Problem problem;
    problem.grid = io::read_grid(root["grid"], {.most_points = max_axis_points});
    problem.model = read_model(root["model"], problem.grid);
    problem.initial = read_initial(root["initial"], problem.grid, problem.model);
    if (const Setting evolve = root["evolve"]) problem.evolve = read_evolution(evolve);
    problem.output = read_output(root["output"]);
    return problem;
}

}  // namespace undula::gpe
