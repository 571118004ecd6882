#include "pair/report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"

namespace undula::pair {
namespace {

constexpr std::size_t max_in_summary = 50;

Value finite(double number) {
    return std::isfinite(number) ? Value(number) : Value();
}

/// Such as "C/C, Si/Si and 4 more"; empty if no pair is of that kind.
template <class IsOfKind>
std::string name_pairs(const Problem& problem, const IsOfKind& is_of_kind) {
    std::vector<std::string> names;
    for (const Couple& couple : problem.pairs) {
        if (is_of_kind(problem.atoms[couple.a], problem.atoms[couple.b]))
            names.push_back(problem.name_of(couple));
    }
    if (names.size() > 4) {
        names[3] = fmt::format("{} more", names.size() - 3);
        names.resize(4);
    }
    return names.empty() ? "" : listing(names, " and ");
}

// Among the columns of the table `curves`.
constexpr int first_energy = 2;
constexpr int first_part = 4;
constexpr int last_part = 7;

void fill_curves(const Problem& problem, const Solution& solution, int threads, Table& table) {
    const Index count = std::ssize(problem.distances);
    table.columns = {{"pair", "1"},     {"r", "bohr"},           {"u", "Ha"},        {"force", "Ha/bohr"},
                     {"coulomb", "Ha"}, {"kinetic", "Ha"},       {"exchange", "Ha"}, {"correlation", "Ha"},
                     {"morse", "Ha"},   {"lennard_jones", "Ha"}, {"zbl", "Ha"}};
    const Index rows = count * std::ssize(problem.pairs);
    for (Column& column : table.columns) column.values = zeros(rows, threads);
    parallel_for(threads_for(8 * rows, threads), rows, [&](Index row, int) {
        const Index pair = row / count;
        const auto [a, b] = problem.pairs[pair];
        const auto& [potential, error, well] = solution.of(a, b);
        const double distance = problem.distances[row % count];
        const Tangent<Parts> found = potential.parts(distance);
        const Parts& parts = problem.uniform ? solution.uniform_parts[row] : found.value;
        const std::array values{static_cast<double>(pair),
                                distance,
                                parts.total(),
                                0 - found.slope.total(),
                                parts.coulomb,
                                parts.kinetic,
                                parts.exchange,
                                parts.correlation,
                                well ? well->morse(distance) : NAN,
                                well ? well->lennard_jones(distance) : NAN,
                                zbl(problem.atoms[a].species.z, problem.atoms[b].species.z, distance)};
        for (std::size_t n = 0; n < values.size(); ++n) table.columns[n].values[row] = values[n];
    });
}

/// Lorentz and Berthelot's rule, from the wells of the like pairs.
Well mixed_well(const Solution& solution, const Couple& couple) {
    const std::optional<Well>& a = solution.of(couple.a, couple.a).well;
    const std::optional<Well>& b = solution.of(couple.b, couple.b).well;
    if (couple.a == couple.b || !a || !b) return {NAN, NAN, NAN};
    return {(a->r0 + b->r0) / 2, std::sqrt(a->depth * b->depth), NAN};
}

Value describe_well(const Problem& problem, const Solution& solution, std::size_t pair, io::Job& job) {
    const Atom& a = problem.atoms[problem.pairs[pair].a];
    const Atom& b = problem.atoms[problem.pairs[pair].b];
    const Solved& solved = solution.of(problem.pairs[pair].a, problem.pairs[pair].b);
    const Well well = solved.well.value_or(Well{NAN, NAN, NAN});
    const Well mixed =
        problem.suits_one_pair ? Well{NAN, NAN, NAN} : mixed_well(solution, problem.pairs[pair]);
    const auto whole = [](auto integer) { return static_cast<double>(integer); };
    io::append(job.table("wells"), {{"pair", "1", whole(pair)},
                                    {"z_a", "1", whole(a.species.z)},
                                    {"z_b", "1", whole(b.species.z)},
                                    {"charge_a", "e", whole(a.species.charge)},
                                    {"charge_b", "e", whole(b.species.charge)},
                                    {"r0", "bohr", well.r0},
                                    {"depth", "Ha", well.depth},
                                    {"alpha", "1/bohr", well.alpha},
                                    {"mixed_r0", "bohr", mixed.r0},
                                    {"mixed_depth", "Ha", mixed.depth}});
    return Value::Table{
        {"atoms", Value::List{a.name, b.name}},
        {"r0", finite(well.r0)},
        {"depth", finite(well.depth)},
        {"alpha", finite(well.alpha)},
        {"r0_nm", finite(well.r0 * units::bohr)},
        {"depth_ev", finite(well.depth * units::hartree)},
        {"alpha_per_nm", finite(well.alpha / units::bohr)},
        {"lennard_jones", Value::Table{{"epsilon_ev", finite(well.depth * units::hartree)},
                                       {"sigma_nm", finite(well.r0 * units::bohr / std::pow(2, 1.0 / 6))}}},
        {"mixed", Value::Table{{"r0", finite(mixed.r0)},
                               {"depth", finite(mixed.depth)},
                               {"r0_nm", finite(mixed.r0 * units::bohr)},
                               {"depth_ev", finite(mixed.depth * units::hartree)}}},
        {"error", problem.uniform ? finite(solution.uniform_errors[pair]) : solved.error}};
}

void add_virials(const Problem& problem, const Solution& solution, int threads, Value::List& pairs,
                 io::Job& job) {
    const Index count = std::ssize(problem.temperatures);
    std::vector<double> values(count * pairs.size());
    parallel_for(threads, std::ssize(values), [&](Index n, int) {
        const Solved& solved = solution.of(problem.pairs[n / count].a, problem.pairs[n / count].b);
        values[n] = solved.potential.charges() != 0
                        ? NAN
                        : solved.potential.second_virial(problem.temperatures[n % count], solved.well);
    });
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        Value::List list;
        for (Index n = 0; n < count; ++n) {
            list.push_back(finite(values[pair * count + n]));
            io::append(job.table("virial"), {{"pair", "1", static_cast<double>(pair)},
                                             {"temperature", "K", problem.temperatures[n]},
                                             {"b2", "cm^3/mol", values[pair * count + n]}});
        }
        pairs[pair].set("b2", count > 0 && std::isnan(values[pair * count]) ? Value() : Value(list));
    }
    if (std::ranges::any_of(values, [](double value) { return std::isinf(value); }))
        job.warn("At the lowest temperatures the well is so deep that B2 overflows, and is left out.");
}

}  // namespace

void report_atoms(const Problem& problem, const std::vector<std::optional<HartreeFock>>& solutions,
                  const std::vector<Density>& densities, io::Job& job) {
    Value::Table atoms;
    for (std::size_t n = 0; n < densities.size(); ++n) {
        const Atom& atom = problem.atoms[n];
        const std::optional<HartreeFock>& solved = solutions[n];
        atoms.push_back(
            {atom.name, Value::Table{{"z", atom.species.z},
                                     {"charge", atom.species.charge},
                                     {"energy", solved ? Value(solved->energy) : Value()},
                                     {"r2", densities[n].r2()},
                                     {"top_orbital", solved ? Value(solved->top_orbital) : Value()},
                                     {"configuration",
                                      solved ? Value(describe(atom.species.configuration())) : Value()}}});
        for (int step = -400; std::pow(10, step / 100.0) < densities[n].reach(); ++step) {
            const double radius = std::pow(10, step / 100.0);
            const double rho = densities[n](radius);
            io::append(job.table("densities"), {{"atom", "1", static_cast<double>(n)},
                                                {"r", "bohr", radius},
                                                {"rho", "1/bohr^3", rho},
                                                {"radial", "1/bohr", 4 * pi * radius * radius * rho}});
        }
    }
    job.summary().set("atoms", atoms);
}

void report_pairs(const Problem& problem, const Solution& solution, int threads, io::Job& job) {
    Value::List pairs;
    for (std::size_t pair = 0; pair < problem.pairs.size(); ++pair)
        pairs.push_back(describe_well(problem, solution, pair, job));
    add_virials(problem, solution, threads, pairs, job);
    Table& curves = job.table("curves");
    fill_curves(problem, solution, threads, curves);

    const std::size_t count = problem.distances.size();
    for (std::size_t pair = 0; count <= max_in_summary && pair < pairs.size(); ++pair) {
        for (int n = first_energy; n <= last_part; ++n) {
            const std::span<const double> values =
                std::span(curves.columns[n].values).subspan(pair * count, count);
            pairs[pair].set((n < first_part ? "" : "parts.") + curves.columns[n].name,
                            Value::List(values.begin(), values.end()));
        }
    }
    if (count <= max_in_summary) job.summary().set("distances", problem.distances);
    job.summary().set("pairs", std::move(pairs));
    if (!problem.temperatures.empty()) job.summary().set("temperatures", problem.temperatures);
}

void report_lammps(const Problem& problem, const Solution& solution, int threads, io::Job& job) {
    const LammpsTable& table = *problem.lammps;
    std::vector<LammpsType> types(problem.atoms.size());
    std::ranges::transform(problem.atoms, types.begin(), [](const Atom& atom) {
        return LammpsType{atom.name, static_cast<double>(atom.species.charge)};
    });
    const auto potential_of = [&](int a, int b) -> const Potential& { return solution.of(a, b).potential; };
    const std::vector<std::string> commands = lammps_commands(table, types);
    job.summary().set("lammps.units", table.real_units ? "real" : "metal");
    job.summary().set("lammps.commands", Value::List(commands.begin(), commands.end()));
    if (!job.writes_files())
        return job.warn("No LAMMPS table is written without a folder for it; give --out.");
    job.export_file(LammpsTable::file_name, lammps_text(table, types, potential_of, threads));

    double step = 0;
    double reach = 0;
    for (const auto& [couple, solved] : solution.curves) {
        step = std::max(step, std::abs(table.at(solved.potential, table.to).value));
        reach = std::max(reach, table.poorly_splined_up_to(solved.potential));
    }
    if (reach > 0)
        job.warn(fmt::format(
            "LAMMPS's splines of this table are off by more than 0.1 % up to about {:.2g} angstrom; raise "
            "lammps.from or lammps.points{}.",
            reach, table.by_square ? ", or use the spacing r" : ""));
    if (!table.without_charges &&
        std::ranges::any_of(types, [](const LammpsType& type) { return type.charge != 0; })) {
        job.warn(
            "The table cuts off the ions' 1/R. For more than a small cluster, set lammps.charges = "
            "\"long-range\".");
    } else if (step > (table.real_units ? 2e-4 : 1e-5)) {
        job.warn(fmt::format("The table's energy jumps by {:.1g} {} at its cut-off; set lammps.switch.", step,
                             table.real_units ? "kcal/mol" : "eV"));
    }
}

void report_limits(const Problem& problem, io::Job& job) {
    const auto is_open = [](const Atom& atom) {
        return !atom.supplied && std::ranges::any_of(atom.species.configuration(), &Shell::is_open);
    };
    const auto ions = [](const Atom& a, const Atom& b) {
        return (a.species.charge != 0 ? 1 : 0) + (b.species.charge != 0 ? 1 : 0);
    };
    const auto warn = [&](const char* format, const auto& is_of_kind) {
        if (const std::string names = name_pairs(problem, is_of_kind); !names.empty())
            job.warn(fmt::format(fmt::runtime(format), names));
    };
    job.summary().set("model", problem.model.dispersion
                                   ? "electron gas with dispersion: no covalent bond, no polarisation"
                                   : "electron gas: no R^-6 tail, no covalent bond, no polarisation");
    warn("The model has no covalent bond, so for {} it gives only the curve of atoms that do not bond.",
         [&](const Atom& a, const Atom& b) { return is_open(a) && is_open(b); });
    warn("The model has no polarisation, so the well of an ion and an atom, as in {}, is unreliable.",
         [&](const Atom& a, const Atom& b) { return ions(a, b) == 1; });
    if (problem.temperatures.empty()) return;
    warn("Two ions, as in {}, have no B2.", [&](const Atom& a, const Atom& b) { return ions(a, b) == 2; });
    if (!problem.model.dispersion)
        job.warn(
            "Without model.dispersion there is no R^-6 tail, and B2 is far too high: argon's has the wrong "
            "sign at room temperature.");
}

}  // namespace undula::pair
