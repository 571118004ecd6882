#include "gpe/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace undula::gpe {
namespace {

auto named_moments(const Observables& observables) {
    return std::to_array<std::pair<const char*, std::vector<double>>>(
        {{"center", observables.center}, {"rms", observables.rms}, {"width", observables.width}});
}

/// Of both signs; one of charge 2 counts twice.
int count_vortices(const Observables& observables) {
    int count = 0;
    for (const Vortex& vortex : observables.vortices) count += std::abs(vortex.charge);
    return count;
}

}  // namespace

Observables in_units(Observables observables, const Units& units) {
    observables.energy /= units.energy_size;
    observables.mu /= units.energy_size;
    for (const auto& [name, part] : named_parts) observables.parts.*part /= units.energy_size;
    return observables;
}

Value to_summary(const Observables& observables) {
    const bool has_plane = observables.center.size() > 1;
    Value parts;
    for (const auto& [name, part] : named_parts) parts.set(name, observables.parts.*part);

    Value summary;
    summary.set("mass", observables.mass);
    summary.set("masses", observables.masses);
    summary.set("energy", observables.energy);
    summary.set("mu", observables.mu);
    summary.set("parts", parts);
    summary.set("lz", has_plane ? Value(observables.lz) : Value());
    for (const auto& [name, values] : named_moments(observables)) summary.set(name, values);
    summary.set("peak_density", observables.peak_density);
    summary.set("vortices", count_vortices(observables));
    return summary;
}

Value with_convergence(Value summary, const GroundState& state) {
    summary.set("iterations", state.iterations);
    summary.set("residual", state.residual);
    summary.set("virial", state.virial ? Value(*state.virial) : Value());
    return summary;
}

io::Row to_row(const Observables& observables, double t, const Units& units) {
    const std::size_t rank = observables.center.size();
    const bool is_mixture = observables.masses.size() > 1;
    io::Row row{{"t", units.time, t}, {"mass", "1", observables.mass}};
    for (std::size_t j = 0; is_mixture && j < observables.masses.size(); ++j)
        row.push_back({fmt::format("mass_{}", j), "1", observables.masses[j]});
    row.push_back({"energy", units.energy, observables.energy});
    row.push_back({"mu", units.energy, observables.mu});
    for (const auto& [name, part] : named_parts) {
        if (is_mixture || part != &EnergyParts::coupling)
            row.push_back({fmt::format("energy_{}", name), units.energy, observables.parts.*part});
    }
    if (rank > 1) row.push_back({"lz", "hbar", observables.lz});
    for (const auto& [name, values] : named_moments(observables)) {
        for (std::size_t a = 0; a < rank; ++a)
            row.push_back({fmt::format("{}_{}", name, axis_names[a]), units.length, values[a]});
    }
    row.push_back({"peak_density", fmt::format("{}^-{}", units.length, rank), observables.peak_density});
    if (rank > 1) row.push_back({"vortices", "1", static_cast<double>(count_vortices(observables))});
    return row;
}

bool is_observable(std::string_view name) {
    const std::vector<double> axes(3);
    const Observables fullest{
        .masses = std::vector<double>(max_components), .center = axes, .rms = axes, .width = axes};
    return std::ranges::count(to_row(fullest, 0, {}), name, &io::Cell::name) > 0;
}

void append_vortices(Table& table, const Observables& observables, double t, const Units& units) {
    if (table.columns.empty()) {
        table.columns = {
            {"t", units.time, {}}, {"x", units.length, {}}, {"y", units.length, {}}, {"charge", "1", {}}};
        if (observables.masses.size() > 1) table.columns.push_back({"component", "1", {}});
    }
    for (const auto& [x, y, charge, component] : observables.vortices) {
        const std::array<double, 5> row{t, x, y, static_cast<double>(charge), static_cast<double>(component)};
        for (std::size_t n = 0; n < table.columns.size(); ++n) table.columns[n].values.push_back(row[n]);
    }
}

Value::List describe_starts(const Relaxation& relaxation, const Units& units) {
    constexpr std::array outcomes = {"converged",          "collapsed",         "overflowed", "stalled",
                                     "pulled by the edge", "out of iterations", "stopped"};
    Value::List starts(relaxation.starts.size());
    std::ranges::transform(relaxation.starts, starts.begin(), [&](const Descent& descent) {
        const Observables found = in_units(descent.found.observables, units);
        return Value::Table{{"energy", found.energy},
                            {"vortices", count_vortices(found)},
                            {"iterations", descent.iterations},
                            {"residual", descent.residual / units.energy_size},
                            {"outcome", outcomes[static_cast<int>(descent.verdict)]},
                            {"chosen", &descent == &relaxation.best()}};
    });
    return starts;
}

Value describe_couplings(const Stage& stage, const Units& units) {
    const Model& model = stage.model;
    const auto energy = [&](const Parameter& parameter) {
        return Value(parameter.at(0) / units.energy_size);
    };
    const auto by_component = [&](const auto& value_of) {
        Value::List values(model.count());
        for (int j = 0; j < model.count(); ++j) values[j] = value_of(j);
        return model.count() == 1 ? values.front() : Value(values);
    };
    const Parameter dipolar = model.dipolar ? model.dipolar->strength : 0;
    const double contact = model.contact[0][0].at(0);
    return Value::Table{
        {"kinetic", by_component([&](int j) { return energy(model.components[j].kinetic); })},
        {"contact", by_component([&](int j) {
             return by_component([&](int k) { return energy(model.contact[j][k]); });
         })},
        {"dipolar", energy(dipolar)},
        {"lhy", energy(model.lhy)},
        {"loss", model.loss.at(0)},
        {"epsilon_dd", model.dipolar && contact != 0 ? Value(dipolar.at(0) / contact) : Value()}};
}

}  // namespace undula::gpe
