#include "fdtd/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

namespace undula::fdtd {
namespace {

/// With fewer, the phase speed at a source's dominant frequency is wrong by over 1 %.
constexpr double fewest_steps_per_period = 13;

bool is_in_layer(const Problem& problem, const Position& position) {
    for (int a = 0; a < problem.grid.rank; ++a) {
        const Range interior = problem.boundary.interior(problem.grid, a);
        const double cells = in_cells(problem.grid.axes[a], position[a]);
        if (cells < static_cast<double>(interior.begin) || cells > static_cast<double>(interior.end - 1))
            return true;
    }
    return false;
}

/// Whether a wall holds the receiver's component at 0 there.
bool is_held_by_wall(const Problem& problem, const Receiver& receiver) {
    for (int a = 0; a < problem.grid.rank; ++a) {
        const Axis& axis = problem.grid.axes[a];
        const double cells = in_cells(axis, receiver.position[a]);
        const bool is_on_wall = cells == 0 || cells == static_cast<double>(axis.cells());
        const Face holding = problem.components[receiver.component].is_shifted[a] ? Face::rigid : Face::fixed;
        if (is_on_wall && problem.boundary.faces[a][cells == 0 ? 0 : 1] == holding) return true;
    }
    return false;
}

bool is_on_node(const Problem& problem, const Source& source) {
    const Grid grid = problem.components[source.component].grid_in(problem.grid);
    for (int a = 0; a < grid.rank; ++a) {
        if (const double cells = in_cells(grid.axes[a], source.position[a]); cells != std::round(cells))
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

std::string lying_in_layer(const Boundary& boundary) {
    return fmt::format("lies in the PML, which takes the outer {} cells of the box and damps what is there",
                       boundary.pml_cells);
}

void check_sources(const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.common();
    const auto& sources = problem.sources;
    const auto& effects = scheme.effects;
    const auto of_sources = [&](const auto& applies, const std::string& what) {
        warn_of(job, "Source", sources.size(), applies, what);
    };
    of_sources(
        [&](std::size_t n) { return sources[n].is_point && is_in_layer(problem, sources[n].position); },
        lying_in_layer(problem.boundary));
    of_sources([&](std::size_t n) { return sources[n].is_point && !effects[n].acts; },
               "lies where the field is held, on a fixed wall or under a hard profile, and does nothing");
    of_sources(
        [&](std::size_t n) { return sources[n].profile && !effects[n].acts && !scheme.is_sampled; },
        "has a profile that is 0 everywhere, or everywhere but on a fixed wall, which holds the field at 0; "
        "to drive an end, use the nodes next to it");
    of_sources([&](std::size_t n) { return sources[n].hard && effects[n].is_widespread; },
               "is hard, and sets the field wherever its profile is not exactly 0, which spans most of the "
               "grid; cut the profile off with where(c, a, 0)");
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
            return sources[n].is_point && sources[n].hard && !is_on_node(problem, sources[n]);
        },
        "is hard and between nodes, so it sets the nearest one");
    of_sources([&](std::size_t n) { return scheme.signals[n].is_silent; },
               "has a signal that is 0 at every step; check its unit of time");
}

void check_receivers(const Problem& problem, io::Job& job) {
    const auto& receivers = problem.receivers;
    const auto of_receivers = [&](const auto& applies, const std::string& what) {
        warn_of(job, "Receiver", receivers.size(), applies, what);
    };
    of_receivers([&](std::size_t n) { return is_in_layer(problem, receivers[n].position); },
                 lying_in_layer(problem.boundary));
    of_receivers([&](std::size_t n) { return is_held_by_wall(problem, receivers[n]); },
                 "lies on a wall, where what it records is always 0");
}

void check_resolution(const Scheme& scheme, io::Job& job) {
    const Problem& problem = scheme.common();
    double highest = 0;
    for (const auto& signal : scheme.signals) highest = std::max(highest, signal.frequency.value_or(0));
    const double cell = cell_sizes(problem.grid).most;
    const double points = scheme.slowest_at(highest) / (highest * cell);
    const double steps = 1 / (highest * scheme.dt);
    job.summary().set("points_per_wavelength", highest > 0 ? Value(points) : Value());
    job.summary().set("steps_per_period", highest > 0 ? Value(steps) : Value());

    const Accuracy accuracy = scheme.accuracy();
    const bool is_exact = accuracy.is_exact && points > 2;
    if (const double fewest = accuracy.fewest_points; points < fewest && !is_exact) {
        job.warn(fmt::format(
            "The sources' wavelength is as few as {:.3g} cells, and order {} needs {:g} for 1 % in the "
            "speed; {}.",
            points, 2 * scheme.reach, fewest,
            points < 1 ? accuracy.units
                       : (accuracy.can_rise ? "refine the grid, or raise scheme.order" : "refine the grid")));
    }
    if (steps < fewest_steps_per_period && !is_exact && points >= 1) {
        job.warn(
            fmt::format("The sources' period is as few as {:.3g} steps, and {:g} are needed for 1 % in the "
                        "speed; shorten time.dt.",
                        steps, fewest_steps_per_period));
    }
    if (problem.boundary.has_layers() &&
        problem.boundary.pml_frequency > (highest > 0 ? 4 * highest : 0.1 / scheme.dt))
        job.warn(
            "The layers hardly absorb so far below boundary.pml_frequency; leave it out, or give the "
            "frequency of the waves.");
    const auto& frequencies = problem.output.frequencies;
    if (!frequencies.empty() && !scheme.takes_spectra())
        job.warn("Spectra are taken at the receivers, and the case has none.");
    if (std::ranges::any_of(frequencies, [&](double f) { return f * scheme.dt > 0.5; }))
        job.warn(fmt::format(
            "The steps resolve frequencies up to {:g}; those of output.frequencies above it are aliases.",
            0.5 / scheme.dt));
}

void check_records(const Scheme& scheme, const std::vector<Recorder::Record>& records, io::Job& job) {
    const Problem& problem = scheme.common();
    if (problem.components.size() > 1 && scheme.is_excited())
        warn_of(
            job, "Receiver", records.size(),
            [&](std::size_t n) {
                return records[n].peak == 0 && !is_held_by_wall(problem, problem.receivers[n]);
            },
            "recorded only zeros: no wave has reached it, or its component is of the other polarisation");
    const bool should_fade = problem.boundary.has_layers() && !problem.sources.empty() &&
                             std::ranges::all_of(problem.sources, [](const Source& source) {
                                 return source.signal.pulse().has_value();
                             });
    if (should_fade && !problem.output.frequencies.empty() && !problem.timing.until_decayed)
        warn_of(
            job, "Receiver", records.size(),
            [&](std::size_t n) { return std::abs(records[n].final) > 0.05 * std::abs(records[n].peak); },
            "is still above 5 % of its peak, so its spectrum is not converged; run for longer, or give "
            "time.until_decayed");
}

}  // namespace

void report_scheme(const Scheme& scheme, io::Job& job) {
    job.summary().set("steps", job.is_dry_run() ? scheme.steps : 0);
    job.summary().set("dt", scheme.dt);
    check_resolution(scheme, job);
    check_sources(scheme, job);
    check_receivers(scheme.common(), job);
    if (!scheme.is_excited()) job.warn("The case has no source and no initial field, so the field stays 0.");
    scheme.check(job);
    const bool has_profile = std::ranges::any_of(
        scheme.common().sources, [](const Source& source) { return source.profile != nullptr; });
    const bool varies = std::ranges::any_of(
        scheme.media(), [](const auto& field) { return field && !field->uniform_value(); });
    if (scheme.is_sampled && (varies || has_profile))
        job.warn(
            "On so large a grid a dry run reads only parts of the medium, and no profile; the run itself may "
            "take a shorter step, and more memory.");
}

void report_plan(const Scheme& scheme, const Plan& plan, io::Job& job) {
    const Schedule& schedule = plan.schedule;
    job.summary().set("schedule",
                      Value::Table{{"kind", kind_names[static_cast<int>(schedule.kind)]},
                                   {"height", schedule.height},
                                   {"width", schedule.width},
                                   {"tiles", Sweep(scheme.layout, schedule, 0, schedule.height).tiles()},
                                   {"steps_per_pass", schedule.depth},
                                   {"window_bytes", io::whole_bytes(plan.window_bytes)}});
}

Table empty_traces(const Scheme& scheme) {
    Table traces{.columns = {{.name = "t", .unit = time_unit}}, .quantity = "u", .member = "receiver"};
    for (std::size_t n = 0; n < scheme.common().receivers.size(); ++n)
        traces.columns.push_back({.name = fmt::format("u{}", n), .unit = scheme.common().components[0].unit});
    return traces;
}

void report_receivers(const Scheme& scheme, const Recorder& recorder, io::Job& job) {
    const Problem& problem = scheme.common();
    const char* const field_unit = problem.components[0].unit;
    const bool has_components = problem.components.size() > 1;
    const std::string spectral_unit = fmt::format("{} {}", field_unit, time_unit);
    const std::string frequency_unit = fmt::format("1/{}", time_unit);
    Value::List receivers;
    for (const Recorder::Record& record : recorder.records()) {
        const auto number = static_cast<double>(receivers.size());
        const auto& [position, component] = problem.receivers[receivers.size()];
        const double lag = problem.components[component].lags ? scheme.dt / 2 : 0;
        io::Row row{{"receiver", "1", number}};
        for (int a = 0; a < scheme.rank(); ++a) row.push_back({axis_names[a], length_unit, position[a]});
        row.insert(row.end(), {{"final", field_unit, record.final},
                               {"peak", field_unit, record.peak},
                               {"peak_time", time_unit, record.peak_time - lag}});
        if (has_components) row.push_back({"component", "1", static_cast<double>(component)});
        io::append(job.table("receivers"), row);

        Value::List spectrum;
        for (std::complex<double> value : record.spectrum) {
            const double frequency = problem.output.frequencies[spectrum.size()];
            if (lag > 0) value *= std::polar(1.0, 2 * pi * frequency * lag);
            io::append(job.table("spectra"), {{"receiver", "1", number},
                                              {"frequency", frequency_unit, frequency},
                                              {"re", spectral_unit, value.real()},
                                              {"im", spectral_unit, value.imag()}});
            spectrum.emplace_back(std::vector{value.real(), value.imag()});
        }
        receivers.emplace_back(
            Value::Table{{"position", std::vector(position.begin(), position.begin() + scheme.rank())},
                         {"final", record.final},
                         {"peak", record.peak},
                         {"peak_time", record.peak_time - lag},
                         {"spectrum", std::move(spectrum)}});
        if (has_components) receivers.back().set("component", problem.components[component].name);
    }
    if (!job.is_stopped()) check_records(scheme, recorder.records(), job);
    job.summary().set("frequencies", problem.output.frequencies);
    job.summary().set("receivers", std::move(receivers));
}

}  // namespace undula::fdtd
