#include "fdtd/scheme.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/cadence.hpp"
#include "fdtd/decay.hpp"
#include "fdtd/padding.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {
namespace {

constexpr Index largest_field_read_in_a_hurry = Index{1} << 24;

double choose_dt(const Problem& problem, double speed, double limit, const std::string& reason) {
    const Timing& timing = problem.timing;
    const double cell = cell_sizes(problem.grid).least;
    const double dt = timing.courant ? *timing.courant * cell / speed : timing.dt.value_or(0.99 * limit);
    if (!(dt > 1e-200 && dt < 1e200))
        throw InputError(fmt::format("{}: the step would be {:g}; rescale the case", timing.step_label, dt));
    if (dt <= limit * (1 + 1e-12)) return dt;
    throw InputError(fmt::format(
        "{}: found {}, which is unstable: {} a largest speed of {:g}, the limit is dt = {:.15g} "
        "(courant = {:.15g}); shorten the step, or leave it out",
        timing.step_label, timing.courant.value_or(dt), reason, speed, limit, limit * speed / cell));
}

/// A run that only waits for decay is given the time of its wavelets and of a hundred crossings, as far as a
/// gigabyte of traces goes.
double patience(const Scheme& scheme) {
    const Problem& problem = scheme.common();
    const double time = scheme.end_of_wavelets() + 100 * scheme.crossing_time();
    const double rows = 0x1p27 / static_cast<double>(problem.receivers.size() + 1);
    return problem.receivers.empty()
               ? time
               : std::min(time, rows * std::max(scheme.dt, problem.output.traces_every.value_or(0)));
}

Index count_steps(const Scheme& scheme) {
    const Timing& timing = scheme.common().timing;
    if (timing.steps) return *timing.steps;
    const double t_end = timing.t_end ? *timing.t_end : patience(scheme);
    if (t_end / scheme.dt > max_steps) {
        throw InputError(
            fmt::format("{}: that takes {:g} steps of {:g}, and the limit is {:g}; check it, and the speeds, "
                        "which are from {:g} to {:g}",
                        timing.length_label, t_end / scheme.dt, scheme.dt, max_steps, scheme.speed.least,
                        scheme.speed.most));
    }
    return std::max<Index>(steps_to_cover(t_end, scheme.dt), 1);
}

std::vector<Signal::Character> sample_signals(const Scheme& scheme) {
    const auto& sources = scheme.common().sources;
    const Index samples = (Index{1} << 21) / std::max<Index>(std::ssize(sources), 4);
    std::vector<Signal::Character> characters;
    characters.reserve(sources.size());
    try {
        for (const Source& source : sources)
            characters.push_back(source.signal.character(scheme.dt, scheme.steps, samples));
    } catch (const RunError& error) {
        throw InputError(error.what());
    }
    return characters;
}

}  // namespace

void Scheme::lay_out(Precision precision, int fields, bool hurry, const Team& team) {
    value_bytes = precision == Precision::f32 ? 4 : 8;
    lines = common().boundary.lines(grid());
    pitch = pitch_for(lines[2].nodes, rank(), reach, value_bytes);
    const Share planes = team.share(lines[0].nodes);
    layout = {.line = lines[0], .reach = reach, .share = {planes.first, planes.end()}};
    for (int n = 0; n < fields; ++n) add_field(true);
    is_sampled = grid().size() > largest_field_read_in_a_hurry &&
                 team.any(hurry || layout.bytes() > available_bytes(Device(1).shared_by(team)));
}

void Scheme::set_clock(double limit, const std::string& reason) {
    dt = choose_dt(common(), speed.most, limit, reason);
    steps = count_steps(*this);
    signals = sample_signals(*this);
    effects.resize(signals.size());
    std::optional<double> lowest;
    for (const auto& signal : signals) {
        if (signal.frequency) lowest = std::min(*signal.frequency, lowest.value_or(INFINITY));
    }
    pml_frequency = common().boundary.pml_frequency.value_or(lowest.value_or(0));
}

std::size_t Scheme::add_array(const Range& planes, Index plane_values, bool is_state) {
    layout.arrays.push_back({.planes = lines[0].periodic() ? lines[0].all() : planes,
                             .plane_bytes = plane_values * value_bytes,
                             .is_state = is_state});
    return layout.arrays.size() - 1;
}

std::size_t Scheme::add_field(bool is_state) {
    const std::size_t n =
        add_array(lines[0].all(), spread_plane(lines[1].nodes * pitch, value_bytes), is_state);
    layout.arrays[n].rows = lines[1].nodes;
    layout.arrays[n].row_bytes = lines[2].nodes * value_bytes;
    layout.arrays[n].pitch_bytes = pitch * value_bytes;
    return n;
}

void Scheme::add_profiles(int threads, const Team& team) {
    const std::vector<Source>& sources = common().sources;
    for (const bool hard : {false, true}) {
        for (int n = 0; n < std::ssize(sources) && !is_sampled; ++n) {
            if (!sources[n].profile || sources[n].hard != hard) continue;
            const Box free = free_nodes(sources[n].component);
            const Box box = support(*sources[n].profile, free, threads, team);
            if (box.size() == 0) continue;
            profiles.push_back(
                {.source = n, .box = box, .array = add_array(box[0], box.plane_size(), false)});
            effects[n] = {.acts = true, .is_widespread = 2 * box.size() > free.size()};
        }
    }
}

double Scheme::crossing_time() const {
    double length = 0;
    for (int a = 0; a < rank(); ++a) length += grid().axes[a].period();
    return length / speed.least;
}

double Scheme::end_of_wavelets() const {
    double time = 0;
    for (const Source& source : common().sources) {
        if (const auto& pulse = source.signal.pulse()) time = std::max(time, pulse->end);
    }
    return time;
}

bool Scheme::is_held_by_profile(int component, const Node& node) const {
    return std::ranges::any_of(profiles, [&](const ProfilePlan& profile) {
        const Source& source = common().sources[profile.source];
        return source.hard && source.component == component && profile.box.contains(node) &&
               support(*source.profile, Box::at(node), 1).size() > 0;
    });
}

Cpml Scheme::cpml(int axis) const {
    return {.thickness = static_cast<double>(common().boundary.pml_cells) * grid().axes[axis].spacing(),
            .speed = speed.most,
            .frequency = pml_frequency,
            .dt = dt};
}

Index Scheme::longest_stretch(double channels) const {
    constexpr double values_in_a_batch = 1 << 23;
    const Problem& problem = common();
    Index longest = std::max(static_cast<Index>(values_in_a_batch / (channels + 8)),
                             problem.schedule.height.value_or(64));
    if (!problem.output.fields.empty() && problem.output.fields_every)
        longest = std::min(longest, Cadence(dt, steps, *problem.output.fields_every).next_after(0));
    if (problem.timing.until_decayed) longest = std::min(longest, Decay::interval(problem.grid));
    return std::min(longest, steps);
}

Plan Scheme::plan_on_cpu(const Device& device, Index batch) const {
    const Request& request = common().schedule;
    return plan_schedule(layout, std::array{cpu_gear(device.threads())}, request, {device, layout, request},
                         batch);
}

Footprint Scheme::footprint(const Plan& plan, const Device& device, double host_bytes) const {
    const auto plane = static_cast<double>(stored_nodes().plane_size());
    const double staging = 48 * std::min(std::max(plane, 0x1p20), static_cast<double>(grid().size()));
    const bool has_tiles_on_host = !device.gpu() && plan.schedule.kind != Kind::plain;
    const double beside =
        has_tiles_on_host ? plan.window_bytes : WindowSize(layout, plan.schedule).halo_bytes(layout);
    return {.host_bytes = layout.bytes() + staging + beside + host_bytes,
            .device_bytes = device.gpu() ? plan.window_bytes : 0};
}

Demand Scheme::demand(const Resources& resources, double output_bytes) const {
    // The gear counts the stencil alone. In 3D, short rows and layers cost a CPU as much again. A GPU has to
    // start, to be given the fields, and to launch each pass.
    const double cpu_seconds = static_cast<double>(steps) * static_cast<double>(layout.own().size()) *
                               cpu_gear(1).plane_seconds * (rank() == 3 ? 2 : 1) /
                               std::pow(threads_of(resources), 0.75);
    const double gpu_seconds = 0.35 + 3e-10 * layout.bytes() + 5e-6 * static_cast<double>(steps);
    return {.footprint =
                [this, output_bytes](const Device& device) {
                    Footprint needed = plan_on(device).footprint;
                    needed.host_bytes += output_bytes;
                    return needed;
                },
            .gpu_pays = gpu_seconds < cpu_seconds};
}

}  // namespace undula::fdtd
