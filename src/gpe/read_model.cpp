#include "gpe/read_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/field_reader.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

using io::Setting;

/// As far as a few times can tell. A formula need not be finite at all of them.
bool agree(const Parameter& a, const Parameter& b, double start) {
    return std::ranges::all_of(std::array{0.0, 0.0123, 0.37, 1.9, 11.3, 217.0}, [&](double later) {
        try {
            const double value = a.at(start + later);
            return std::abs(value - b.at(start + later)) <= 1e-12 * std::abs(value);
        } catch (const RunError&) {
            return true;
        }
    });
}

/// Null if it is absent or 0.
FieldPointer read_energy(const Setting& setting, const Setup& setup, bool moving) {
    if (!setting) return nullptr;
    const FieldPointer field = io::read_field(setting, setup.grid, {.moving = moving});
    return field->uniform_value() == 0 ? nullptr : scaled(field, setup.units.energy_size);
}

void read_potentials(const Setting& setting, const Setup& setup, Model& model) {
    const std::vector<Setting> each = by_component(setting, setup.components, false);
    for (int j = 0; j < setup.components; ++j) {
        const bool is_own = j == 0 || is_by_component(setting, false);
        model.components[j].potential =
            is_own ? read_energy(each[j], setup, true) : model.components[0].potential;
    }
}

Coupling read_coupling(const Setting& setting, const Setup& setup) {
    if (setup.components == 1) setting.fail("it couples the components of a mixture, and there is only one");
    if (!setting.is_list() && setting.number() != 0)
        setting.fail("write it as a matrix, as in [[0, 1], [1, 0]]");
    const auto part = [&](const Setting& entry, bool imaginary) {
        const Formula whole = entry.formula({"t"}, true);
        const Formula own = (imaginary ? whole.imaginary_part() : whole).times(setup.units.energy_size);
        if (!std::isfinite(own(std::array{setup.start}))) entry.fail("it must be finite");
        return Parameter(own, entry.label());
    };
    return {.real = read_matrix(setting, setup, [&](const Setting& entry) { return part(entry, false); }),
            .imaginary =
                read_matrix(setting, setup, [&](const Setting& entry) { return part(entry, true); }, -1)};
}

void read_dipoles(const Setting& section, const Setup& setup, Dipolar& dipolar) {
    if (const Setting axis = section["axis"]) {
        std::ranges::transform(axis.items(3, "[0, 0, 1]"), dipolar.axis.begin(),
                               [&](const Setting& n) { return n.parameter(setup.start); });
        if (std::ranges::all_of(dipolar.axis, [&](const Parameter& n) { return n.at(setup.start) == 0; }))
            axis.fail("it has no direction; give one, as in [0, 0, 1]");
    }
    if (const Setting boundary = section["boundary"])
        dipolar.boundary =
            static_cast<DipolarBoundary>(boundary.choice({"free", "periodic", "sphere", "tube"}));
}

/// The time to tabulate a kernel without images grows as the square of an axis's points.
void check_open_axes(const Setting& points, const Grid& grid, DipolarBoundary boundary) {
    constexpr Index max_points = 16'384;
    const int open_axes =
        boundary == DipolarBoundary::free ? grid.rank : (boundary == DipolarBoundary::tube ? 2 : 0);
    const auto shape = grid.shape();
    if (std::any_of(shape.begin(), shape.begin() + std::min(open_axes, grid.rank),
                    [](Index count) { return count > max_points; }))
        points.fail(fmt::format(
            R"(with dipoles and the boundary "free", or across a "tube", the limit is {} an axis)",
            max_points));
}

Nonlocal read_nonlocal(const Setting& section, const Setup& setup) {
    const Setting kernel = section["kernel"];
    return {.strength = setup.units.energy_size * section["strength"].parameter(setup.start),
            .kernel = std::make_shared<FormulaField>(
                offsets(setup.grid), kernel.label(),
                kernel.formula(FormulaField::variables(setup.grid.rank, false)))};
}

/// The terms that `[gas]` would set.
Model read_couplings(const Setting& section, const Setup& setup) {
    const int rank = setup.grid.rank;
    const auto parameter = [&](const Setting& setting) {
        return setting ? setting.parameter(setup.start) : Parameter();
    };
    Model model{.components = std::vector<Component>(setup.components),
                .contact = read_matrix(section["contact"], setup, parameter),
                .lhy = parameter(section["lhy"]),
                .rotation = parameter(section["rotation"]),
                .loss = parameter(section["loss"])};
    if (const Setting kinetic = section["kinetic"]) {
        const std::vector<Setting> each = by_component(kinetic, setup.components);
        for (int j = 0; j < setup.components; ++j) model.components[j].kinetic = each[j].positive();
    }
    if (const Setting trap = section["trap"])
        std::ranges::transform(trap.items(rank, "one frequency for each axis"), model.trap.begin(),
                               parameter);
    if (const Setting dipolar = section["dipolar"]) {
        if (rank != 3)
            dipolar.fail(fmt::format("the dipolar term needs three axes, and the grid has {}", rank));
        model.dipolar = {.strength = dipolar["strength"].parameter(setup.start)};
    }
    return model;
}

void refuse_what_gas_sets(const Setting& section) {
    const std::array<std::pair<Setting, const char*>, 7> rivals{
        {{section["kinetic"], "species"},
         {section["trap"], "trap"},
         {section["contact"], "scattering_length"},
         {section["lhy"], "lhy"},
         {section["rotation"], "rotation"},
         {section["loss"], "loss"},
         {section["dipolar"]["strength"], "dipolar_length"}}};
    for (const auto& [setting, key] : rivals) {
        if (setting)
            setting.fail(fmt::format("a case with [gas] sets this by gas.{}; leave it out here", key));
    }
}

void check_signs(const Model& model, const Setup& setup) {
    const auto refuse = [](const Parameter& parameter, const char* problem) {
        throw InputError(fmt::format("{}: {}", parameter.label(), problem));
    };
    for (const Parameter& frequency : model.trap) {
        if (frequency.at(setup.start) < 0)
            refuse(frequency, "a frequency cannot be negative; write an inverted trap as model.potential");
    }
    if (model.loss.at(setup.start) < 0)
        refuse(model.loss, "it cannot be negative; a positive one removes mass");
    if (setup.grid.rank < 2 && model.rotates())
        refuse(model.rotation, "rotation needs two axes or three, and the grid has 1");
}

}  // namespace

bool is_by_component(const Setting& setting, bool holds_numbers) {
    return setting.is_list() && (holds_numbers || !setting.attachment());
}

std::vector<Setting> by_component(const Setting& setting, int components, bool holds_numbers) {
    if (is_by_component(setting, holds_numbers)) return setting.items(components, "one for each component");
    std::vector<Setting> same(components, setting);
    return same;
}

Matrix<Parameter> read_matrix(const Setting& setting, const Setup& setup,
                              const std::function<Parameter(const Setting&)>& read, double sign) {
    Matrix<Parameter> matrix;
    const std::vector<Setting> rows = by_component(setting, setup.components);
    for (int j = 0; j < setup.components; ++j) {
        if (setting.is_list() && !rows[j].is_list())
            setting.fail(
                "a mixture has a matrix here, with a row for each component, as in [[10, 2], [2, 8]]");
        const std::vector<Setting> row = by_component(rows[j], setup.components);
        std::ranges::transform(row, matrix[j].begin(), read);
        for (int k = 0; k <= j; ++k) {
            if (agree(matrix[j][k], sign * matrix[k][j], setup.start)) continue;
            if (sign > 0)
                row[k].fail(fmt::format(
                    "it differs from the entry at {}.{}, but the matrix must be symmetric in its real parts",
                    k, j));
            row[k].fail(
                k == j ? "the matrix must be Hermitian, so its diagonal is real"
                       : fmt::format(
                             "the matrix must be Hermitian, so this is the conjugate of the entry at {}.{}",
                             k, j));
        }
    }
    return matrix;
}

Model read_model(const Setting& root, const Setup& setup) {
    const Setting section = root["model"];
    if (setup.units.is_laboratory) refuse_what_gas_sets(section);
    Model model = setup.units.is_laboratory ? read_gas(root["gas"], setup) : read_couplings(section, setup);
    check_signs(model, setup);

    read_potentials(section["potential"], setup, model);
    if (const Setting coupling = section["coupling"]) {
        model.coupling = read_coupling(coupling, setup);
        if (model.coupling->is_zero()) model.coupling.reset();
    }
    Dipolar unused;  // a stage may have turned the dipoles off
    read_dipoles(section["dipolar"], setup, model.dipolar ? *model.dipolar : unused);
    if (model.dipolar) check_open_axes(root["grid"]["points"], setup.grid, model.dipolar->boundary);
    if (const Setting nonlocal = section["nonlocal"]) model.nonlocal = read_nonlocal(nonlocal, setup);
    model.absorber = read_energy(section["absorber"], setup, false);
    if (const Setting damping = section["damping"]) {
        model.damping = damping.number();
        if (model.damping < 0) damping.fail("it cannot be negative; a positive one removes energy");
    }
    return model;
}

}  // namespace undula::gpe
