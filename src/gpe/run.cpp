#include "gpe/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "device/trace.hpp"
#include "gpe/condensate.hpp"
#include "gpe/plan.hpp"
#include "gpe/read_case.hpp"
#include "gpe/report.hpp"
#include "gpe/verdict.hpp"
#include "gpe/watchdog.hpp"

namespace undula::gpe {
namespace {

/// A later stage's fields are read only when it begins, which is too late to find a fault in them.
void check_later_fields(const Problem& problem, Precision precision, int threads) {
    for (const Stage& stage : std::span(problem.stages).subspan(1)) {
        for (const FieldPointer& field : stage.model.fields()) {
            for (const Slab& slab : slabs(field->grid().shape()))
                precision == Precision::f32 ? field->values<float>(slab, threads, stage.start)
                                            : field->values<double>(slab, threads, stage.start);
        }
    }
}

/// What is written about a state, in the case's units.
struct Record {
    Observables observables;
    std::vector<double> integrals;
};

/// One condensate, and everything that is written about it.
class Run {
public:
    Run(const Problem& problem, const Device& device, io::Job& job)
        : problem_(&problem),
          device_(device),
          job_(&job),
          listener_{.on_progress = [&job](const Progress& progress) { return job.report(progress); },
                    .on_warning = [&job](const std::string& warning) { job.warn(warning); }},
          condensate_(make_condensate(problem, device, job.resources().precision, listener_)) {
        for (const Stage& stage : problem.stages) total_steps_ += stage.steps();
        watchdog_.restart(problem.stages.front());
    }

    void execute() {
        // A guess at the ground state need not be resolved, and its noise will not last.
        if (!problem_->relaxes) watchdog_.expect(problem_->initial.noise);
        Record first = record(problem_->relaxes ? condensate_->measure().observables : inspect());
        job_->begin(frame_layout(*problem_));

        summary().set("initial", describe(first));
        if (problem_->relaxes) summary().set("ground_state", Value());
        summary().set("final", Value());

        const bool goes_on = !problem_->relaxes || relax(first);
        std::span<const Stage> stages = problem_->stages;
        if (!stages.front().evolve) stages = stages.subspan(1);
        if (stages.empty() || !goes_on) {
            write_rows(first);
            return conclude(first);
        }
        if (stages.size() < problem_->stages.size()) first = record(enter(stages.front()));
        write_rows(first);
        if (problem_->output.fields_every) write_frame();

        Record last;
        for (const Stage& stage : stages) {
            if (stage.start > 0) enter(stage);
            const bool was_stopped = !evolve(stage);
            last = record(inspect());
            write_rows(last);
            if (was_stopped) break;
            if (&stage != &stages.back() && cadences_of(*problem_, stage).ends_with_frame) write_frame();
        }
        conclude(last);
        summary().set("mass_drift", last.observables.mass - first.observables.mass);
        summary().set("energy_drift", last.observables.energy - first.observables.energy);
    }

private:
    Value& summary() { return job_->summary(); }

    /// Says whether to go on. A state that is no ground state is still written, to be looked at or started
    /// from.
    bool relax(Record& found) {
        const Relaxation relaxation = condensate_->relax(problem_->search, listener_);
        const Judgement judgement = judge(relaxation, problem_->stages.front(), problem_->units);
        const bool has_converged = relaxation.best().verdict == Verdict::converged;
        found = {judgement.state.observables, integrals()};
        if (has_converged) summary().set("ground_state", with_convergence(describe(found), judgement.state));
        if (problem_->search.starts > 1 || !has_converged)
            summary().set("starts", describe_starts(relaxation, problem_->units));
        if (!judgement.failure.empty()) {
            write_frame();
            throw RunError(judgement.failure);
        }
        if (has_converged)
            std::ranges::for_each(watchdog_.inspect(relaxation.best().found, 0), listener_.on_warning);
        std::ranges::for_each(judgement.warnings, listener_.on_warning);
        return !relaxation.was_stopped;
    }

    /// The last stage's memory is freed before this one's is taken.
    Observables enter(const Stage& stage) {
        const AnyState earlier = condensate_->snapshot();
        condensate_.reset();
        condensate_ = begin_stage(stage, earlier, stage.start, listener_);
        watchdog_.restart(stage);
        watchdog_.expect(stage.noise);
        return inspect();
    }

    /// Says whether to go on. What is due at the step where it ends is left to the caller.
    bool evolve(const Stage& stage) {
        const auto [rows, frames, looks, ends_with_frame] = cadences_of(*problem_, stage);
        const Index total = stage.steps();
        const double earlier_seconds = stepping_seconds_;
        Pace pace;
        if (steps_ == 0) wall_ = {};
        for (Index step = 0;;) {
            const Index row_due = rows.next_after(step);
            const Index frame_due = frames.next_after(step);
            const Index look_due = looks.next_after(step);
            const Index due = std::min({row_due, frame_due, look_due});
            const Index stop = std::min(due, step + pace.burst());
            take_steps(stop - step,
                       stop == total ? stage.evolve->t_end : condensate_->time_after(stop - step),
                       stop == due);
            step = stop;
            pace.record(step, stepping_seconds_ - earlier_seconds);

            const bool goes_on =
                job_->report({.done = steps_, .total = total_steps_, .seconds = wall_.seconds()});
            if (step == total || !goes_on) return goes_on;
            if (step == row_due) {
                write_rows(record(inspect()));
            } else if (step == look_due) {
                inspect();
            } else if (step == frame_due || since_check_.seconds() > 2) {
                condensate_->check_finite();
                since_check_ = {};
            }
            if (step == frame_due) write_frame();
        }
    }

    void take_steps(Index count, double t, bool for_output) {
        const Stopwatch stopwatch;
        condensate_->advance_to(t);
        if (for_output) condensate_->settle();
        device_.synchronize();
        stepping_seconds_ += stopwatch.seconds();
        steps_ += count;
        summary().set("steps", steps_);
        summary().set("t", t);
        summary().set("ms_per_step", 1e3 * stepping_seconds_ / static_cast<double>(steps_));
    }

    void conclude(const Record& last) {
        write_frame();
        summary().set("final", describe(last));
    }

    Observables inspect() {
        const Measurement measurement = condensate_->measure();
        since_check_ = {};
        std::ranges::for_each(watchdog_.inspect(measurement, condensate_->time()), listener_.on_warning);
        return measurement.observables;
    }

    Record record(Observables observables) {
        observables.vortices = condensate_->vortices();
        return {in_units(std::move(observables), problem_->units), integrals()};
    }

    std::vector<double> integrals() {
        std::vector<double> values;
        for (const auto& [name, integrand] : problem_->output.integrals) {
            values.push_back(condensate_->integrate(integrand));
            if (std::isfinite(values.back())) continue;
            warn_once("integral " + name, fmt::format("The integral {} is not finite at t = {:g}; give its "
                                                      "formula a value at every point, with where(c, a, b).",
                                                      name, condensate_->time()));
        }
        return values;
    }

    void warn_once(const std::string& subject, const std::string& warning) {
        if (warned_.insert(subject).second) job_->warn(warning);
    }

    Value describe(const Record& found) const {
        Value section = to_summary(found.observables);
        for (std::size_t n = 0; n < found.integrals.size(); ++n)
            section.set("integrals." + problem_->output.integrals[n].name, found.integrals[n]);
        return section;
    }

    void write_rows(const Record& found) {
        const double t = condensate_->time();
        io::Row row = to_row(found.observables, t, problem_->units);
        for (std::size_t n = 0; n < found.integrals.size(); ++n)
            row.push_back({problem_->output.integrals[n].name, "1", found.integrals[n]});
        if (condensate_->stage().grid.rank > 1)
            append_vortices(job_->table("vortices"), found.observables, t, problem_->units);
        job_->add_row("observables", row);
    }

    void write_frame() {
        const Trace trace("write frame");
        const Listener once{.on_warning = [&](const std::string& warning) { warn_once("frames", warning); }};
        Image image;
        std::optional<std::size_t> shown;
        job_->add_frame(condensate_->time(), [&](std::size_t field, const Slab& slab) {
            if (shown != field) {
                image = nullptr;  // its memory goes first
                image =
                    condensate_->image(problem_->output.fields[field], problem_->stages.back().grid, once);
                shown = field;
            }
            return image(slab);
        });
    }

    const Problem* problem_;
    Device device_;
    io::Job* job_;
    Listener listener_;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
    std::set<std::string> warned_;
    Index steps_ = 0;
    Index total_steps_ = 0;
    double stepping_seconds_ = 0;
    Stopwatch wall_;
    Stopwatch since_check_;
};

}  // namespace

void run_case(const Case& description, io::Job& job) {
    const Problem problem = read_case(description);
    for (const std::string& warning : warnings_for(problem)) job.warn(warning);
    const Device device = job.admit(plan_of(problem, job.resources()));
    if (problem.units.is_laboratory)
        job.summary().set("couplings", describe_couplings(problem.stages.front(), problem.units));
    if (job.is_dry_run()) return;
    check_later_fields(problem, job.resources().precision, device.threads());
    Run(problem, device, job).execute();
}

}  // namespace undula::gpe
