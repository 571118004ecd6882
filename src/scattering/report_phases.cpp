#include <fmt/core.h>

#include <algorithm>

#include "scattering/report.hpp"
#include "scattering/sweep.hpp"

namespace undula::scattering {
namespace {

void summarise_tables(const Problem& problem, io::Job& job) {
    const std::vector<Column>& columns = job.table("phases").columns;
    if (columns[0].values.size() > longest_summary_list) return;
    job.summary().set("energies", columns[0].values);
    job.summary().set("momenta", columns[1].values);
    for (const Column& column : std::span(columns).subspan(2))
        job.summary().set("phases." + column.name, column.values);
    if (!problem.angles) return;
    job.summary().set("sigma_total", job.table("cross_sections").columns[1].values);
    const Index angles = std::ssize(*problem.angles);
    if (angles == 0 || columns[0].values.size() * angles > longest_summary_list * longest_summary_list / 5)
        return;
    job.summary().set("angles", *problem.angles);
    for (const Column& column : std::span(job.table("angular").columns).subspan(2)) {
        Value::List rows;
        for (auto first = column.values.begin(); first != column.values.end(); first += angles)
            rows.emplace_back(std::vector(first, first + angles));
        job.summary().set(column.name, std::move(rows));
    }
}

bool report_convergence(const Problem& problem, const Device& device, io::Job& job) {
    const std::vector<double> momenta = problem.kinematics.momenta(problem.energies);
    const std::vector<double> converged =
        method_with(0, problem, device)->phases(momenta, problem.convention);
    const Stopwatch stopwatch;
    std::vector<double> errors;
    for (const int points : problem.study) {
        if (!job.report({.done = std::ssize(errors),
                         .total = std::ssize(problem.study),
                         .seconds = stopwatch.seconds(),
                         .unit = "trial"}))
            return false;
        const std::vector<double> phases =
            method_with(points, problem, device)->phases(momenta, problem.convention);
        errors.push_back(0);
        for (std::size_t n = 0; n < momenta.size(); ++n) {
            io::Row row{{"points", "1", static_cast<double>(points)},
                        {"energy", "MeV", problem.energies[n]},
                        {"error", "deg", 0}};
            std::size_t place = n;
            for (const std::string& name : phase_names(problem.channels)) {
                row.push_back({name, "deg", phases[place]});
                row[2].value = worse(row[2].value, std::abs(phases[place] - converged[place]));
                place += momenta.size();
            }
            job.add_row("convergence", row);
            errors.back() = worse(errors.back(), row[2].value);
        }
    }
    job.summary().set(
        "convergence",
        Value::Table{{"points", Value::List(problem.study.begin(), problem.study.end())}, {"error", errors}});
    return true;
}

}  // namespace

bool report_phases(Problem& problem, const Device& device, io::Job& job) {
    const Stopwatch stopwatch;
    const Resolved resolved = resolve(problem, solved_channels(problem), device);
    job.summary().set("mesh", describe_mesh(resolved.rule, resolved.error));
    const Index count = std::ssize(problem.energies);
    bool goes_on = true;
    if (count > 0) {
        // On a coarse mesh a phase jumps wherever a point is added.
        const bool is_smooth = !problem.mesh.points || resolved.error <= problem.mesh.tolerance;
        Sweep sweep(problem, *resolved.method, device, is_smooth && !problem.by_lu);
        while (goes_on && sweep.done() < count) {
            sweep.advance();
            goes_on =
                sweep.done() == count ||
                job.report(
                    {.done = sweep.done(), .total = count, .seconds = stopwatch.seconds(), .unit = "point"});
        }
        job.summary().set("mesh.interpolated", sweep.is_interpolated());
        job.summary().set("phases_per_s", static_cast<double>(sweep.done() * sweep.phases_per_energy()) /
                                              stopwatch.seconds());
        if (std::holds_alternative<Problem::Local>(problem.potential) && sweep.last_phase() > 0.01) {
            job.warn(fmt::format(
                "The observables end at L = {}, whose phase is still {:.2g} degrees; raise channels.j_max.",
                problem.j_max, sweep.last_phase()));
        }
        if (goes_on && !problem.study.empty()) goes_on = report_convergence(problem, device, job);
        for (auto& [name, table] : std::move(sweep).tables(std::move(problem.energies)))
            job.table(name) = std::move(table);
        summarise_tables(problem, job);
    }
    report_threshold(problem, *resolved.method, job);
    judge_mesh("phases", resolved.error, problem.mesh, job);
    return goes_on;
}

}  // namespace undula::scattering
