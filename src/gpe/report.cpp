#include "gpe/report.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/grid.hpp"

namespace undula::gpe {
namespace {

constexpr const char* energy_unit = "hbar^2/(m l^2)";

auto named_parts(const EnergyParts& parts) {
    return std::to_array<std::pair<const char*, double>>({{"kinetic", parts.kinetic},
                                                          {"potential", parts.potential},
                                                          {"contact", parts.contact},
                                                          {"dipolar", parts.dipolar},
                                                          {"nonlocal", parts.nonlocal},
                                                          {"lhy", parts.lhy},
                                                          {"rotation", parts.rotation}});
}

auto named_moments(const Observables& observables) {
    return std::to_array<std::pair<const char*, std::vector<double>>>(
        {{"center", observables.center}, {"rms", observables.rms}, {"width", observables.width}});
}

}  // namespace

Value to_summary(const Observables& observables) {
    Value parts;
    for (const auto& [name, energy] : named_parts(observables.parts)) parts.set(name, energy);
    parts.set("coupling", 0.0);  // between components

    Value summary;
    summary.set("mass", observables.mass);
    summary.set("masses", std::vector{observables.mass});
    summary.set("energy", observables.energy);
    summary.set("mu", observables.mu);
    summary.set("parts", parts);
    summary.set("lz", observables.center.size() > 1 ? Value(observables.lz) : Value());
    for (const auto& [name, values] : named_moments(observables)) summary.set(name, values);
    summary.set("peak_density", observables.peak_density);
    return summary;
}

io::Row to_row(const Observables& observables, double t) {
    const std::size_t rank = observables.center.size();
    io::Row row{{"t", time_unit, t},
                {"mass", "1", observables.mass},
                {"energy", energy_unit, observables.energy},
                {"mu", energy_unit, observables.mu}};
    for (const auto& [name, energy] : named_parts(observables.parts))
        row.push_back({fmt::format("energy_{}", name), energy_unit, energy});
    if (rank > 1) row.push_back({"lz", "hbar", observables.lz});
    for (const auto& [name, values] : named_moments(observables)) {
        for (std::size_t a = 0; a < rank; ++a)
            row.push_back({fmt::format("{}_{}", name, axis_names[a]), length_unit, values[a]});
    }
    row.push_back({"peak_density", fmt::format("l^-{}", rank), observables.peak_density});
    return row;
}

}  // namespace undula::gpe
