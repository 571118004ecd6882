#include "wave/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace undula::wave {
namespace {

/// With fewer, the phase speed at a source's dominant frequency is wrong by over 1 %.
constexpr std::array<double, 4> fewest_points_per_wavelength{13, 5.3, 4, 3.4};
constexpr double fewest_steps_per_period = 13;

bool is_in_layer(const Problem& problem, const fdtd::Position& position) {
    for (int a = 0; a < problem.grid.rank; ++a) {
        const Range interior = problem.boundary.interior(problem.grid, a);
        const double cells = fdtd::in_cells(problem.grid.axes[a], position[a]);
        if (cells < static_cast<double>(interior.begin) || cells > static_cast<double>(interior.end - 1))
            return true;
    }
    return false;
}

bool is_on_fixed_wall(const Problem& problem, const fdtd::Position& position) {
    for (int a = 0; a < problem.grid.rank; ++a) {
        const Axis& axis = problem.grid.axes[a];
        const double cells = fdtd::in_cells(axis, position[a]);
        const bool is_on_wall = cells == 0 || cells == static_cast<double>(axis.cells());
        if (is_on_wall && problem.boundary.faces[a][cells == 0 ? 0 : 1] == fdtd::Face::fixed) return true;
    }
    return false;
}

bool is_on_node(const Grid& grid, const fdtd::Position& position) {
    for (int a = 0; a < grid.rank; ++a) {
        if (const double cells = fdtd::in_cells(grid.axes[a], position[a]); cells != std::round(cells))
            return false;
    }
    return true;
}

/// One warning for all the `things` that `applies` to, by their number.
void warn_of(io::Job& job, const char* thing, std::size_t count,
             const std::function<bool(std::size_t)>& applies, const std::string& what) {
    std::vector<std::size_t> found;
    for (std::size_t n = 0; n < count; ++n) {
        if (applies(n)) found.push_back(n);
    }
    if (found.empty()) return;
    job.warn(fmt::format("{} {}{} {}.", thing, found.front(),
                         found.size() > 1 ? fmt::format(", like {} more,", found.size() - 1) : "", what));
}

void check_points(const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.problem;
    const auto& sources = problem.sources;
    std::vector<bool> acts(sources.size());
    for (const Injection& entry : scheme.injections) acts[entry.source] = true;
    for (const ProfilePlan& profile : scheme.profiles) acts[profile.source] = true;
    const std::string in_layer =
        fmt::format("lies in the PML, which takes the outer {} cells of the box and damps what is there",
                    problem.boundary.pml_cells);

    const auto of_sources = [&](const auto& applies, const std::string& what) {
        warn_of(job, "Source", sources.size(), applies, what);
    };
    of_sources(
        [&](std::size_t n) { return !sources[n].profile && is_in_layer(problem, sources[n].position); },
        in_layer);
    of_sources([&](std::size_t n) { return !sources[n].profile && !acts[n]; },
               "lies where u is held, on a fixed wall or under a hard profile, and does nothing");
    of_sources([&](std::size_t n) { return sources[n].profile && !acts[n] && !scheme.is_sampled; },
               "has a profile that is 0 everywhere, or everywhere but on a fixed wall, which holds u at 0; "
               "to drive an end, use the nodes next to it");
    of_sources(
        [&](std::size_t n) {
            return std::ranges::any_of(scheme.profiles, [&](const ProfilePlan& profile) {
                return std::cmp_equal(profile.source, n) && sources[n].hard &&
                       2 * profile.box.size() > scheme.free_nodes().size();
            });
        },
        "is hard, and sets u wherever its profile is not exactly 0, which spans most of the grid; cut the "
        "profile off with where(c, a, 0)");
    const double t_end = static_cast<double>(scheme.steps) * scheme.dt;
    of_sources(
        [&](std::size_t n) {
            return sources[n].signal.pulse() && sources[n].signal.pulse()->peak_time > t_end;
        },
        "has its peak after the end of the run; check its unit of time");
    of_sources(
        [&](std::size_t n) { return sources[n].signal.pulse() && sources[n].signal.pulse()->starts_early; },
        "has part of its wavelet before t = 0, which is not sent; shift its times");
    of_sources(
        [&](std::size_t n) {
            return !sources[n].profile && sources[n].hard && !is_on_node(problem.grid, sources[n].position);
        },
        "is hard and between nodes, so it sets the nearest one");
    of_sources([&](std::size_t n) { return scheme.signals[n].is_silent; },
               "has a signal that is 0 at every step; check its unit of time");
    warn_of(
        job, "Receiver", problem.receivers.size(),
        [&](std::size_t n) { return is_in_layer(problem, problem.receivers[n].position); }, in_layer);
    warn_of(
        job, "Receiver", problem.receivers.size(),
        [&](std::size_t n) { return is_on_fixed_wall(problem, problem.receivers[n].position); },
        "lies on a fixed wall, where u is always 0");
    if (sources.empty() && !problem.initial)
        job.warn("The case has no source and no initial field, so u stays 0.");
}

void check_resolution(const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.problem;
    double highest = 0;
    for (const auto& signal : scheme.signals) highest = std::max(highest, signal.frequency.value_or(0));
    double cell = 0;
    for (int a = 0; a < scheme.rank(); ++a) cell = std::max(cell, problem.grid.axes[a].spacing());
    const double points = scheme.speed.least / (highest * cell);
    const double steps = 1 / (highest * scheme.dt);
    job.summary().set("points_per_wavelength", highest > 0 ? Value(points) : Value());
    job.summary().set("steps_per_period", highest > 0 ? Value(steps) : Value());

    // In 1D at order 2 and Courant number 1, the two errors cancel.
    const bool is_exact =
        scheme.rank() == 1 && scheme.reach == 1 && scheme.k_of(scheme.speed.least) > 1 - 1e-9 && points > 2;
    if (const double fewest = fewest_points_per_wavelength[scheme.reach - 1]; points < fewest && !is_exact) {
        job.warn(fmt::format(
            "The sources' wavelength is as few as {:.3g} cells, and order {} needs {:g} for 1 % in the "
            "speed; {}.",
            points, problem.order, fewest,
            points < 1 ? "check the units of the box, the speed and the signal"
                       : (problem.order < 8 ? "refine the grid, or raise scheme.order" : "refine the grid")));
    }
    if (steps < fewest_steps_per_period && !is_exact) {
        job.warn(
            fmt::format("The sources' period is as few as {:.3g} steps, and {:g} are needed for 1 % in the "
                        "speed; shorten time.dt.",
                        steps, fewest_steps_per_period));
    }
    if (!scheme.layers.empty() &&
        problem.boundary.pml_frequency > (highest > 0 ? 4 * highest : 0.1 / scheme.dt))
        job.warn(
            "The layers hardly absorb so far below boundary.pml_frequency; leave it out, or give the "
            "frequency of the waves.");
    const auto& frequencies = problem.output.frequencies;
    if (!frequencies.empty() && problem.receivers.empty())
        job.warn("Spectra are taken at the receivers, and the case has none.");
    if (std::ranges::any_of(frequencies, [&](double f) { return f * scheme.dt > 0.5; }))
        job.warn(fmt::format(
            "The steps resolve frequencies up to {:g}; those of output.frequencies above it are aliases.",
            0.5 / scheme.dt));
}

}  // namespace

void report_scheme(const Scheme& scheme, io::Job& job) {
    job.summary().set("steps", job.is_dry_run() ? scheme.steps : 0);
    job.summary().set("dt", scheme.dt);
    check_resolution(scheme, job);
    check_points(scheme, job);
    const bool has_profile = std::ranges::any_of(
        scheme.problem.sources, [](const fdtd::Source& source) { return source.profile != nullptr; });
    if (scheme.is_sampled && (!scheme.is_uniform() || has_profile))
        job.warn(
            "On so large a grid a dry run reads only parts of the speed, and no profile; the run itself may "
            "take a shorter step, and more memory.");
}

void report_plan(const Scheme& scheme, const Plan& plan, io::Job& job) {
    const fdtd::Schedule& schedule = plan.schedule;
    job.summary().set(
        "schedule", Value::Table{{"kind", fdtd::kind_names[static_cast<int>(schedule.kind)]},
                                 {"height", schedule.height},
                                 {"width", schedule.width},
                                 {"tiles", fdtd::Sweep(scheme.layout, schedule, 0, schedule.height).tiles()},
                                 {"steps_per_pass", schedule.depth},
                                 {"window_bytes", io::whole_bytes(plan.window_bytes)}});
}

Table empty_traces(const Scheme& scheme) {
    Table traces{.columns = {{.name = "t", .unit = time_unit}}, .quantity = "u", .member = "receiver"};
    for (std::size_t n = 0; n < scheme.problem.receivers.size(); ++n)
        traces.columns.push_back({.name = fmt::format("u{}", n), .unit = field_unit});
    return traces;
}

void report_receivers(const Scheme& scheme, const fdtd::Recorder& recorder, io::Job& job) {
    const Problem& problem = scheme.problem;
    const std::string spectral_unit = fmt::format("{} {}", field_unit, time_unit);
    const std::string frequency_unit = fmt::format("1/{}", time_unit);
    Value::List receivers;
    for (const fdtd::Recorder::Record& record : recorder.records()) {
        const auto number = static_cast<double>(receivers.size());
        const fdtd::Position& position = problem.receivers[receivers.size()].position;
        io::Row row{{"receiver", "1", number}};
        for (int a = 0; a < scheme.rank(); ++a) row.push_back({axis_names[a], length_unit, position[a]});
        row.insert(row.end(), {{"final", field_unit, record.final},
                               {"peak", field_unit, record.peak},
                               {"peak_time", time_unit, record.peak_time}});
        io::append(job.table("receivers"), row);

        Value::List spectrum;
        for (const std::complex<double> value : record.spectrum) {
            io::append(job.table("spectra"),
                       {{"receiver", "1", number},
                        {"frequency", frequency_unit, problem.output.frequencies[spectrum.size()]},
                        {"re", spectral_unit, value.real()},
                        {"im", spectral_unit, value.imag()}});
            spectrum.emplace_back(std::vector{value.real(), value.imag()});
        }
        receivers.emplace_back(
            Value::Table{{"position", std::vector(position.begin(), position.begin() + scheme.rank())},
                         {"final", record.final},
                         {"peak", record.peak},
                         {"peak_time", record.peak_time},
                         {"spectrum", std::move(spectrum)}});
    }
    job.summary().set("frequencies", problem.output.frequencies);
    job.summary().set("receivers", std::move(receivers));
}

}  // namespace undula::wave
