#include <fmt/core.h>

#include <algorithm>

#include "core/spline.hpp"
#include "core/text.hpp"
#include "io/table_reader.hpp"
#include "scattering/problem.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

using io::Setting;

constexpr std::size_t max_rows = 1'000'000;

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
            *coupling == spectral_cutoff && setting.is_infinity() ? HUGE_VAL : setting.number();
        if (const std::string why = objection(*coupling, value); !why.empty())
            setting.fail(fmt::format("found {}, but {}", value, why));
        if (!chiral.has(*coupling))
            problem.warnings.push_back(
                fmt::format("{} is above the potential's order, and has no effect.", name));
        chiral.couplings[*coupling] = value;
    }
    return chiral;
}

std::pair<std::size_t, std::size_t> radial_columns(const io::TableReader& table, const std::string& file) {
    const std::vector<std::size_t> numeric = table.numeric_columns();
    std::optional<std::size_t> r = table.column("r");
    if (!r) r = table.column("radius");
    if (numeric.size() == 2)
        return r == numeric[1] ? std::pair(numeric[1], numeric[0]) : std::pair(numeric[0], numeric[1]);
    if (r && table.column("v")) return {*r, *table.column("v")};
    throw InputError(fmt::format(
        "{}: it has {} column{} of numbers, but a potential has two, or two with the titles r and V", file,
        numeric.size(), numeric.size() == 1 ? "" : "s"));
}

/// The rows of a table as (r, V), with r rising, whichever way the file runs.
std::vector<std::pair<double, double>> read_rows(const std::filesystem::path& file) {
    io::TableReader table(file);
    const auto [radius, value] = radial_columns(table, file.string());
    for (const std::size_t column : {radius, value}) {
        const std::string unit = table.titles().empty() ? "" : io::unit_of(table.titles()[column]);
        if (!unit.empty() && unit != "r" && !table.titles()[column].ends_with("MeV]") &&
            !table.titles()[column].ends_with("MeV)") && unit != (column == radius ? "fm" : "mev"))
            table.fail_at_header(fmt::format("\"{}\" is in another unit; give r in fm and V in MeV",
                                             abridged(table.titles()[column])));
    }
    std::vector<std::pair<double, double>> rows;
    double direction = 0;
    while (table.next()) {
        const double r = table.number(radius);
        if (r < 0 || r > 1e11) table.fail(fmt::format("r is {}, but it must be from 0 to 1e11 fm", r));
        if (rows.size() == max_rows) table.fail(fmt::format("a potential has at most {} rows", max_rows));
        const double step = rows.empty() ? 0 : r - rows.back().first;
        if (step * direction < 0 || (rows.size() > 1 && r == rows.end()[-2].first))
            table.fail(fmt::format("r = {} follows {}; sort the rows by r, and repeat an r only for a jump",
                                   r, rows.back().first));
        if (direction == 0) direction = step;
        rows.emplace_back(r, table.number(value));
    }
    if (direction == 0) throw InputError(file.string() + ": a potential needs at least two radii");
    if (direction < 0) std::ranges::reverse(rows);
    return rows;
}

/// Splines of r V, which is smooth even where V goes as 1/r. A repeated r ends one and begins the next.
RadialFunction tabulated(const std::filesystem::path& file, Problem& problem) {
    const std::vector<std::pair<double, double>> rows = read_rows(file);
    std::vector<Spline> pieces;
    std::vector<double> radii;
    std::vector<double> values;
    for (std::size_t n = 0; n < rows.size(); ++n) {
        radii.push_back(rows[n].first);
        values.push_back(rows[n].first * rows[n].second);
        if (n + 1 < rows.size() && rows[n + 1].first > rows[n].first) continue;
        if (radii.size() > 1) pieces.emplace_back(radii, values);
        radii.clear();
        values.clear();
    }
    const auto importance = [&](const std::pair<double, double>& row) {
        return problem.kinematics.mass() * std::abs(row.second) * std::pow(row.first / hbar_c, 2);
    };
    const std::string name = file.filename().string();
    if (importance(rows.back()) > 1e-3) {
        problem.warnings.push_back(
            fmt::format("{} ends at {:g} fm with {:.3g} MeV, and the potential drops to 0 there; add rows, "
                        "or a last one with 0.",
                        name, rows.back().first, rows.back().second));
    }
    if (rows.front().first > 0.02 * rows.back().first &&
        (rows.front().second < 0 || importance(rows.front()) < 100))
        problem.warnings.push_back(
            fmt::format("{} begins at {:g} fm, and the potential within is a guess; add rows down to 0.",
                        name, rows.front().first));

    // Within the first row, r V goes on along its tangent.
    const double first = pieces.front().knots().front();
    const double step = 1e-4 * (pieces.front().knots()[1] - first);
    const double slope = (pieces.front()(first + step) - pieces.front()(first)) / step;
    const auto value = [=](double r) {
        const auto piece = std::ranges::lower_bound(
            pieces, r, {}, [](const Spline& spline) { return spline.knots().back(); });
        if (piece == pieces.end()) return 0.0;
        return ((*piece)(std::max(r, first)) + slope * std::min(r - first, 0.0)) / r;
    };
    return {.value = value, .label = file.string()};
}

RadialFunction read_local(const Setting& setting, Problem& problem) {
    if (setting.is_table()) {
        setting.allow_only({"file"});
        return tabulated(setting["file"].file(), problem);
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
