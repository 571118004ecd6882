#include "maxwell/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/field_reader.hpp"
#include "maxwell/boxes.hpp"
#include "maxwell/scene.hpp"

namespace undula::maxwell {
namespace {

using io::Setting;

constexpr int usual_component = 2;
constexpr int max_profiles = 64;

constexpr auto own_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"maxwell\"`"},
    {"medium.epsilon", "1",
     "The relative permittivity, a real, positive field; with poles, that above all of them"},
    {"medium.mu", "1", "The relative permeability, a positive field"},
    {"medium.conductivity", "0", "σ, a field that adds σ/(2πi f) to the permittivity"},
    {"medium.subpixel", "false", "Whether formulas are averaged over the cells that a sharp edge cuts"},
    {"medium.pole.N.plasma_frequency", "required", "A field, which is 0 outside the material"},
    {"medium.pole.N.frequency", "0", "Of a Lorentz term's resonance; 0 makes a Drude term"},
    {"medium.pole.N.linewidth", "0", "Its damping, as a cyclic frequency"},
    {"boundary.all", "`\"fixed\"`",
     "`\"fixed\"` (also `\"pec\"`), `\"rigid\"` (also `\"pmc\"`), `\"periodic\"` or `\"pml\"`"},
    {"initial.ex", "0", "A field, at t = 0"},
    {"initial.ey", "0", ""},
    {"initial.ez", "0", ""},
    {"initial.hx", "0", "A field, at t = −dt/2"},
    {"initial.hy", "0", ""},
    {"initial.hz", "0", ""},
    {"source.N.plane_wave", "",
     "In place of a position or a profile: `{ direction = \"+x\", box = [[1, 9], …] }`"},
    {"source.N.component", "`\"ez\"`",
     "`\"ex\"` to `\"hz\"`; for a plane wave along z the default is `\"ex\"`"},
    {"source.N.kind", "`\"soft\"`", "A soft source is a current; a `\"hard\"` one sets a component of E"},
    {"receiver.N.component", "`\"ez\"`", "`\"ex\"` to `\"hz\"`"},
    {"flux.N.name", "`\"flux N\"`", "For the results"},
    {"flux.N.box", "required", "`[lower, upper]` for each axis; flat along one for a plane"},
    {"output.frequencies", "none",
     "Of the spectra and fluxes, up to 10⁵: a list, `{ from, to, count }` or `{ from, to, step }`"},
    {"output.wavelengths", "", "In place of `frequencies`: the wavelengths in a vacuum, 1/f"},
    {"output.fields", "`[\"ex\", \"ey\", \"ez\"]`",
     "Any of the six; `[]` for no frames, which is the default above 2²⁷ values without `fields_every`"},
});

FieldPointer field_or(const Setting& setting, double fallback, const Grid& grid, io::FieldKind kind = {}) {
    return setting ? io::read_field(setting, grid, kind)
                   : std::make_shared<FormulaField>(grid, setting.label(), Formula(fallback));
}

double read_rate(const Setting& setting) {
    const double rate = setting ? setting.number() : 0;
    if (rate < 0)
        setting.fail(fmt::format("found {:g}, but it cannot be negative; such a medium would amplify", rate));
    return fdtd::checked_frequency(setting, rate);
}

/// Tables of optical constants give a complex permittivity, which holds at one frequency only.
FieldPointer read_epsilon(const Setting& epsilon, const Grid& grid) {
    constexpr const char* cure =
        "; for an imaginary part of size b at the frequency f, give medium.conductivity = "
        "2*pi*f*b, and for a metal or a whole band a [[medium.pole]]";
    if (epsilon.is_text() && std::ranges::count(Formula::names_in(epsilon.text()), "i") > 0)
        epsilon.fail(std::string("it must be real") + cure);
    return field_or(epsilon, 1, grid, {.complex_cure = cure});
}

Materials read_materials(const Setting& section, const Grid& grid) {
    Materials materials{.epsilon = read_epsilon(section["epsilon"], grid),
                        .mu = field_or(section["mu"], 1, grid),
                        .conductivity = field_or(section["conductivity"], 0, grid),
                        .subpixel = section["subpixel"].flag()};
    if (!section["pole"]) return materials;
    for (const Setting& entry : section["pole"].items("[[medium.pole]]")) {
        if (materials.poles.size() == max_poles)
            entry.fail(fmt::format(
                "a case has at most {} poles; materials with the same frequency and linewidth can share one",
                max_poles));
        const Setting strength = entry["plasma_frequency"];
        if (!strength) strength.fail("this key is missing; give a field that is 0 outside the material");
        materials.poles.push_back({.plasma_frequency = io::read_field(strength, grid, {}),
                                   .frequency = read_rate(entry["frequency"]),
                                   .linewidth = read_rate(entry["linewidth"])});
    }
    return materials;
}

/// An array gives the component's own nodes; anything else is sampled there.
FieldPointer at_component(const FieldPointer& field, int component) {
    FieldPointer moved = field->moved_to(components[component].grid_in(field->grid()));
    return moved ? moved : field;
}

/// For the problem's last source, whose `[[source]]` is `entry`.
void complete_source(const Setting& entry, Problem& problem) {
    const bool is_wave = static_cast<bool>(entry["plane_wave"]);
    for (const char* key : {"position", "profile"}) fdtd::refuse_both(entry, "plane_wave", key);
    if (!is_wave && !entry["position"] && !entry["profile"])
        entry.fail("give it a position, a profile or a plane_wave");

    fdtd::Source& source = problem.sources.back();
    source.component =
        entry["component"] ? fdtd::read_component(entry["component"], components) : usual_component;
    if (source.hard && (is_wave || source.component >= 3))
        entry["kind"].fail("only a position or a profile with a component of E can be hard");
    if (is_wave) problem.plane_waves.push_back(read_plane_wave(entry, problem));
    if (source.profile) source.profile = at_component(source.profile, source.component);
}

}  // namespace

std::span<const io::Key> keys() {
    static const std::vector all = fdtd::with_common_keys(own_keys);
    return all;
}

Problem read_case(const Case& description) {
    const Setting root(description);
    root["solver"].choice({"maxwell"});
    io::check_keys(description.settings, keys());

    Problem problem{{.components = components, .grid = fdtd::read_grid(root["grid"])}};
    problem.materials = read_materials(root["medium"], problem.grid);
    for (int n = 0; n < 6; ++n) {
        if (const Setting field = root["initial"][components[n].name])
            problem.initial[n] = at_component(io::read_field(field, problem.grid, {.moving = true}), n);
    }
    fdtd::read_common(root, problem, usual_component);
    fdtd::read_sources(root, problem, max_profiles,
                       [&](const Setting& entry) { complete_source(entry, problem); });
    if (const Setting fluxes = root["flux"]) problem.fluxes = read_fluxes(fluxes, problem);
    return problem;
}

}  // namespace undula::maxwell
