#include "fdtd/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/cadence.hpp"
#include "device/trace.hpp"
#include "fdtd/decay.hpp"
#include "fdtd/growth.hpp"
#include "fdtd/report.hpp"
#include "fdtd/wavefield.hpp"

namespace undula::fdtd {
namespace {

Cadence trace_cadence(const Scheme& scheme, Index steps) {
    return {scheme.dt, steps, scheme.common().output.traces_every.value_or(scheme.dt)};
}

Cadence frame_cadence(const Scheme& scheme, Index steps) {
    const Output& output = scheme.common().output;
    const double never = 2 * static_cast<double>(steps) * scheme.dt;
    return {scheme.dt, steps, output.fields.empty() ? never : output.fields_every.value_or(never)};
}

io::FrameLayout frame_layout(const Problem& problem) {
    io::FrameLayout layout{.grid = problem.grid, .length_unit = length_unit, .time_unit = time_unit};
    for (const int n : problem.output.fields)
        layout.fields.push_back({.name = problem.components[n].name, .unit = problem.components[n].unit});
    return layout;
}

/// The steps whose output is planned for. A run that waits for decay mostly ends far before its latest end,
/// whose output must not get it refused.
Index expected_steps(const Scheme& scheme) {
    if (!scheme.common().timing.until_decayed) return scheme.steps;
    const double steps = (scheme.end_of_wavelets() + 2 * scheme.crossing_time()) / scheme.dt;
    return static_cast<Index>(std::clamp(steps, 1.0, static_cast<double>(scheme.steps)));
}

/// The part of the output that grows with the steps.
struct History {
    double traced = 0;  ///< The values in the traces.
    double frame_bytes = 0;

    /// A column that grows may have room for twice its values.
    double trace_bytes() const { return 16 * traced; }
};

History history_of(const Scheme& scheme, Index steps, Precision precision) {
    const Problem& problem = scheme.common();
    const auto receivers = static_cast<double>(problem.receivers.size());
    const double frames = problem.output.fields_every ? frame_cadence(scheme, steps).count() : 1;
    return {.traced = receivers > 0 ? (receivers + 1) * trace_cadence(scheme, steps).count() : 0,
            .frame_bytes = frames * io::frame_bytes(problem.grid, frame_layout(problem).fields, precision)};
}

io::Plan plan_of(const Scheme& scheme, const Resources& resources) {
    const Problem& problem = scheme.common();
    const History history = history_of(scheme, expected_steps(scheme), resources.precision);
    const auto summarised =
        static_cast<double>(problem.receivers.size() * (problem.output.frequencies.size() + 4));
    io::Plan plan{.method = scheme.method(),
                  .steps = scheme.steps,
                  .demand = scheme.demand(resources, history.trace_bytes() + 1000 * summarised),
                  .output_bytes = 32 * history.traced + 250 * summarised,
                  .frame_bytes = history.frame_bytes,
                  .tables = {"traces", "receivers", "spectra"},
                  .fields = scheme.media()};
    std::ranges::copy(scheme.initial_fields(), std::back_inserter(plan.fields));
    if (!problem.output.fields.empty()) {
        const Shape shape = problem.grid.shape();
        plan.output_bytes += 8 * static_cast<double>(shape[0] + shape[1] + shape[2]);
    }
    for (const Source& source : problem.sources) plan.fields.push_back(source.profile);
    for (const PlaneArray& array : scheme.layout.arrays) {
        if (array.is_state)
            plan.checkpoint_bytes +=
                static_cast<double>(array.planes.size()) * static_cast<double>(array.rows * array.row_bytes);
    }
    plan.checkpoint_bytes += 8 * history.traced + 16 * summarised;
    plan.sequel = io::Sequel::appends;
    scheme.add_outputs(plan);
    return plan;
}

/// One wavefield, and everything that is written about it.
class Run {
public:
    Run(Scheme&& scheme, const Device& device, io::Job& job)
        : job_(&job),
          field_(std::move(scheme).start(device)),
          scheme_(&field_->scheme()),
          frames_(frame_cadence(*scheme_, scheme_->steps)),
          recorder_({.receivers = std::ssize(scheme_->common().receivers),
                     .dt = scheme_->dt,
                     .frequencies = scheme_->common().output.frequencies,
                     .rows = trace_cadence(*scheme_, scheme_->steps),
                     .threads = device.threads()}) {
        const Problem& problem = scheme_->common();
        if (const auto ratio = problem.timing.until_decayed)
            decay_.emplace(problem.grid, problem.sources, *ratio, scheme_->dt, scheme_->steps);
        if (!scheme_->hazard().empty()) growth_.emplace(*scheme_);
    }

    void execute() {
        report_plan(*scheme_, field_->plan(), *job_);
        if (!field_->is_locked())
            job_->warn(
                "The system would not page-lock the grid, so copies to the GPU are slow; raise `ulimit -l`.");
        const std::optional<io::Archive> earlier = job_->resumed();
        if (earlier) keep(*earlier, decay_);
        if (earlier) job_->summary().set("steps", field_->level());
        job_->begin(frame_layout(scheme_->common()));
        if (const std::size_t receivers = scheme_->common().receivers.size();
            earlier && receivers > 0 && job_->team().is_first())
            earlier->require("traces", job_->table("traces").columns.size() == receivers + 1);
        if (!earlier) {
            if (!scheme_->common().receivers.empty()) job_->table("traces") = empty_traces(*scheme_);
            if (scheme_->common().output.fields_every) write_frame();
            wall_ = {};
        }
        evolve();

        record(field_->samples(), true);
        const Survey survey = field_->survey();
        job_->summary().set("final", Value::Table{{"sum_squares", survey.sum_squares()},
                                                  {"max_abs", survey.max_abs()},
                                                  {"checksum", fmt::format("{:016x}", survey.checksum())}});
        check_magnitude(survey.max_abs());
        report_receivers(*scheme_, recorder_, *job_);
        field_->report(*job_);
        const Trace trace("last frame");
        write_frame_now();
    }

private:
    void evolve() {
        const Team& team = job_->team();
        const double earlier_seconds = seconds_;
        bool decayed = false;
        bool goes_on = true;
        for (const Index first = field_->level();;) {
            // A checkpoint comes before what is due at its step, which may depend on where the run is to end.
            const Index level = field_->level();
            const bool is_last = level == scheme_->steps;
            const io::Keeper keeper = [this, decay = decay_](const io::Archive& archive) mutable {
                keep(archive, decay);
            };
            decayed = decay_ && (is_last || level == decay_->next_look()) && decay_->is_over(level, look());
            if (growth_ && (is_last || level == growth_->next_look())) watch_growth(level);
            if (level > first)
                goes_on = job_->pause(
                    {.done = level, .total = decayed ? level : scheme_->steps, .seconds = wall_.seconds()},
                    keeper);
            if (decayed || is_last) job_->leave_checkpoint(keeper);
            if (decayed || is_last || !goes_on) break;

            if (level >= planned_steps_) plan_further(level, keeper);
            const bool is_frame_due = level > 0 && frames_.next_after(level - 1) == level;
            if (is_frame_due || team.any(since_look_.seconds() > 1 + 50 * look_seconds_)) look();
            if (is_frame_due) write_frame();
            const Index burst = field_->plan().burst(level - first, seconds_ - earlier_seconds);
            step_to(std::min({frames_.next_after(level), decay_ ? decay_->next_look() : scheme_->steps,
                              growth_ ? growth_->next_look() : scheme_->steps, level + team.min(burst)}));
        }
        if (!decay_) return;
        job_->summary().set("decayed", decayed);
        if (!decayed && field_->level() == scheme_->steps) job_->warn(decay_->shortfall());
    }

    /// For a run that outlasts its plan, and now plans for twice as long. A full disk shows by itself.
    void plan_further(Index level, const io::Keeper& keeper) {
        planned_steps_ = std::min(2 * level, scheme_->steps);
        const Team& team = job_->team();
        if (!team.any(team.is_first() &&
                      held_bytes(planned_steps_) - held_bytes(level) > available_host_bytes()))
            return;
        job_->leave_checkpoint(keeper);
        throw RunError(fmt::format(
            "the field has not decayed by t = {:g}, and the memory would not hold the output of as long "
            "again; lengthen output.traces_every or output.fields_every, or raise time.until_decayed",
            time()));
    }

    double held_bytes(Index steps) const {
        const History history = history_of(*scheme_, steps, job_->resources().precision);
        return history.trace_bytes() + (job_->keeps_frames() ? history.frame_bytes : 0);
    }

    void watch_growth(Index level) {
        if (growth_->has_grown(level, look()))
            throw RunError(
                fmt::format("the field has grown far beyond what the sources can give it by t = {:g}, so the "
                            "run is unstable; {}",
                            static_cast<double>(level) * scheme_->dt, scheme_->hazard()));
    }

    void keep(const io::Archive& archive, std::optional<Decay>& decay) {
        archive("field", *field_);
        archive.put("pml_frequency", scheme_->pml_frequency);
        archive("recorder", recorder_);
        if (decay) archive("decay", *decay);
        if (growth_) archive("growth", *growth_);
        archive.require("next_look", (!decay || decay->next_look() >= field_->level()) &&
                                         (!growth_ || growth_->next_look() >= field_->level()));
        archive("stepping_seconds", seconds_);
        archive("seconds", wall_);
    }

    /// In f32, digits are lost well above the smallest normal number, since a step adds small changes.
    void check_magnitude(double largest) {
        for (const Recorder::Record& record : recorder_.records())
            largest = std::max(largest, std::abs(record.peak));
        if (scheme_->value_bytes == sizeof(float) && largest < 1e-28 && scheme_->is_excited())
            job_->warn(
                fmt::format("The field is no larger than {:.2g}, where f32 loses its digits; strengthen the "
                            "sources, or use f64.",
                            largest));
    }

    void step_to(Index level) {
        const Stopwatch stopwatch;
        const std::span<const double> samples = field_->advance(level - field_->level());
        seconds_ += stopwatch.seconds();
        const auto steps = static_cast<double>(level);
        job_->summary().set("steps", level);
        job_->summary().set("t", steps * scheme_->dt);
        job_->summary().set("gcells_per_s",
                            1e-9 * steps * static_cast<double>(scheme_->common().grid.size()) / seconds_);
        record(samples, false);
    }

    void record(std::span<const double> samples, bool is_last) {
        if (!samples.empty()) recorder_.add(samples, is_last, job_->table("traces"));
    }

    double look() {
        since_look_ = {};
        const double largest = field_->largest();
        look_seconds_ = since_look_.seconds();
        return largest;
    }

    double time() const { return static_cast<double>(field_->level()) * scheme_->dt; }

    void write_frame() {
        const std::vector<int>& components = scheme_->common().output.fields;
        if (components.empty()) return;
        const Trace trace("write frame");
        const double bytes =
            static_cast<double>(std::ssize(components) * scheme_->grid().size()) * scheme_->value_bytes;
        const bool may_copy =
            field_->plan().schedule.kind == Kind::plain && !scheme_->common().schedule.memory;
        if (!may_copy || !job_->try_frame_behind(time(), bytes, [&] { return copy_of(components); }))
            write_frame_now();
    }

    void write_frame_now() {
        const std::vector<int>& components = scheme_->common().output.fields;
        if (components.empty()) return;
        job_->add_frame(time(), [&](std::size_t n, const Slab& slab) {
            std::vector<double> values(slab.size());
            field_->read(components[n], slab, values);
            return values;
        });
    }

    io::FrameSource copy_of(const std::vector<int>& components) {
        const auto copies = std::make_shared<std::vector<DeviceArray>>();
        for (const int component : components) copies->push_back(field_->snapshot(component));
        return [copies](std::size_t n, const Slab& slab) {
            const DeviceArray& copy = (*copies)[n];
            const auto read = [&]<class Real>(Real) -> io::Numbers {
                return download(copy.memory.device(), copy.data<const Real>() + slab.offset, slab.size());
            };
            return copy.type.bytes == sizeof(float) ? read(float{}) : read(double{});
        };
    }

    io::Job* job_;
    std::unique_ptr<Wavefield> field_;
    const Scheme* scheme_;
    Cadence frames_;
    Recorder recorder_;
    std::optional<Decay> decay_;
    std::optional<Growth> growth_;
    Index planned_steps_ = expected_steps(*scheme_);
    double seconds_ = 0;  ///< Spent stepping.
    Stopwatch wall_;
    Stopwatch since_look_;
    double look_seconds_ = 0;
};

/// A formula's frequency is judged from the whole run, but the layers must stay as they were if that is
/// extended.
void follow(const io::Archive& earlier, Scheme& scheme) {
    if (const auto level = earlier.get<Index>("field/level"); level > scheme.steps)
        throw InputError(fmt::format("{}: the run would end at step {}, but it has reached step {} already",
                                     scheme.common().timing.length_label, scheme.steps, level));
    scheme.pml_frequency = earlier.get<double>("pml_frequency");
}

}  // namespace

void run(Scheme&& scheme, io::Job& job) {
    const Device device = job.admit(plan_of(scheme, job.resources()));
    report_scheme(scheme, job);
    if (const std::optional<io::Archive> earlier = job.resumed()) follow(*earlier, scheme);
    if (job.is_dry_run()) return report_plan(scheme, scheme.plan_on(device), job);
    Run(std::move(scheme), device, job).execute();
}

}  // namespace undula::fdtd
