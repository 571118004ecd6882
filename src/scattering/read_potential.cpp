#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "scattering/potential_file.hpp"
#include "scattering/problem.hpp"

namespace undula::scattering {
namespace {

using io::Setting;

Chiral read_chiral(const Setting& section, Problem& problem) {
    Chiral chiral =
        section["preset"].choice({"lo450", "nnlo-opt"}) == 0 ? Chiral::lo450() : Chiral::nnlo_opt();
    if (const Setting order = section["order"]) {
        const auto chosen = static_cast<Order>(order.choice({"lo", "nlo", "nnlo"}));
        if (chosen > chiral.constants.order)
            order.fail("lo450 has only the leading order; the preset nnlo-opt has all three");
        chiral.constants.order = chosen;
    }
    problem.preset = chiral;
    std::vector<Coupling> seen;
    for (const auto& [name, setting] : section["couplings"].entries()) {
        const std::optional<Coupling> coupling = find_coupling(name);
        if (!coupling) setting.fail("there is no such coupling; " + suggestion(name, coupling_names()));
        if (std::ranges::count(seen, *coupling) > 0) setting.fail("this coupling is given twice");
        seen.push_back(*coupling);
        const double value =
            *coupling == spectral_cutoff && setting.infinity() == HUGE_VAL ? HUGE_VAL : setting.number();
        if (const std::string why = objection(*coupling, value); !why.empty())
            setting.fail(fmt::format("found {}, but {}", value, why));
        if (!chiral.has(*coupling))
            problem.warnings.push_back(
                fmt::format("{} is above the potential's order, and has no effect.", name));
        chiral.couplings[*coupling] = value;
    }
    return chiral;
}

RadialFunction read_local(const Setting& setting, Problem& problem) {
    if (setting.is_table()) {
        setting.allow_only({"file"});
        return read_potential_file(problem.inputs.emplace_back(setting["file"].file()),
                                   problem.kinematics.mass(), problem.warnings);
    }
    return {.value = [formula = setting.formula({"r"})](double r) { return formula({&r, 1}); },
            .label = setting.label()};
}

}  // namespace

void read_potential(const Setting& section, Problem& problem) {
    const Setting local = section["local"];
    const Setting momentum = section["momentum"];
    if (!!section["preset"] + !!local + !!momentum != 1)
        section.fail(
            R"(give just one of preset = "nnlo-opt" or "lo450", local = a formula in r, and momentum = a formula in p and pp)");
    if (section["preset"]) {
        problem.potential = read_chiral(section, problem);
        return;
    }
    for (const char* key : {"order", "couplings"}) {
        if (section[key])
            section[key].fail("only a preset has this; a formula takes its numbers from [constants]");
    }
    if (momentum) {
        problem.potential = std::make_shared<MomentumFormula>(momentum.formula({"p", "pp"}), momentum.label(),
                                                              problem.highest_momentum());
    } else {
        problem.potential = std::make_shared<LocalPotential>(
            read_local(local, problem), problem.kinematics.mass(),
            problem.kinematics.momentum(problem.lowest_energy), problem.highest_momentum());
    }
}

}  // namespace undula::scattering
