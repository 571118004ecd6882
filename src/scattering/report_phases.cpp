#include <fmt/core.h>

#include <algorithm>

#include "scattering/report.hpp"
#include "scattering/sweep.hpp"

namespace undula::scattering {
namespace {

/// Of energies times angles, in the summary.
constexpr std::size_t max_summarised_angles = 200'000;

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
    if (angles == 0 || columns[0].values.size() * angles > max_summarised_angles) return;
    job.summary().set("angles", *problem.angles);
    for (const Column& column : std::span(job.table("angular").columns).subspan(2)) {
        Value::List rows;
        for (auto first = column.values.begin(); first != column.values.end(); first += angles)
            rows.emplace_back(std::vector(first, first + angles));
        job.summary().set(column.name, std::move(rows));
    }
}

void report_convergence(const Problem& problem, const Device& device, const Poll& poll, io::Job& job) {
    const std::vector<double> momenta = problem.kinematics.momenta(problem.energies);
    const auto phases_with = [&](int points) {
        return method_with(points, problem, device, poll)->phases(momenta, problem.convention);
    };
    const std::vector<double> converged = phases_with(0);
    const std::vector<std::string> names = phase_names(problem.channels);
    std::vector<double> errors;
    for (const int points : problem.study) {
        const std::vector<double> phases = phases_with(points);
        errors.push_back(0);
        for (std::size_t n = 0; n < momenta.size(); ++n) {
            io::Row row{{"points", "1", static_cast<double>(points)},
                        {"energy", "MeV", problem.energies[n]},
                        {"error", "deg", 0}};
            std::size_t place = n;
            for (const std::string& name : names) {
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
}

/// The waves of np fall off slowly and smoothly, and J = 12 serves to 300 MeV, so more is allowed there.
void judge_last_wave(const Problem& problem, double phase, io::Job& job) {
    if (phase <= (problem.has_spin() ? 0.5 : 0.01) ||
        std::holds_alternative<Problem::Momentum>(problem.potential))
        return;
    job.warn(
        fmt::format("The observables end at {} = {}, where a phase is still {:.2g} degrees; raise "
                    "channels.j_max, and list the phases you want in channels.names.",
                    problem.has_spin() ? "J" : "L", problem.j_max, phase));
}

struct Stopped : std::exception {};

}  // namespace

bool report_phases(Problem& problem, const Device& device, io::Job& job) {
    const Stopwatch stopwatch;
    const Index count = std::ssize(problem.energies);
    Resolved resolved;
    std::optional<Sweep> sweep;
    const Poll poll = [&] {
        const Index total = std::max<Index>(count, 1);
        const Index done = std::min(sweep ? sweep->done() : 0, total - 1);
        if (!job.report({.done = done, .total = total, .seconds = stopwatch.seconds(), .unit = "point"}))
            throw Stopped{};
    };
    bool is_whole = true;
    try {
        resolved = resolve(problem, solved_channels(problem), device, poll);
        job.summary().set("mesh", describe_mesh(resolved.rule, resolved.error));
        // On a coarse mesh a phase jumps wherever a point is added.
        const bool is_smooth = !problem.mesh.points || resolved.error <= problem.mesh.tolerance;
        if (count > 0) {
            sweep = Sweep(problem, *resolved.method, device, is_smooth && !problem.by_lu);
            for (; sweep->done() < count; sweep->advance()) poll();
            job.summary().set("mesh.interpolated", sweep->is_interpolated());
            job.summary().set("phases_per_s",
                              static_cast<double>(count * sweep->phases_per_energy()) / stopwatch.seconds());
            judge_last_wave(problem, sweep->last_phase(), job);
        }
        if (!problem.study.empty()) report_convergence(problem, device, poll, job);
        report_threshold(problem, *resolved.method, job);
    } catch (const Stopped&) {
        is_whole = false;
    }
    if (sweep && sweep->done() > 0) {
        for (auto& [name, table] : std::move(*sweep).tables(std::move(problem.energies)))
            job.table(name) = std::move(table);
        summarise_tables(problem, job);
    }
    if (is_whole) judge_mesh("phases", resolved.error, problem.mesh, job);
    return is_whole;
}

}  // namespace undula::scattering
