#include "gpe/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "device/trace.hpp"
#include "gpe/condensate.hpp"
#include "gpe/plan.hpp"
#include "gpe/read_case.hpp"
#include "gpe/recorder.hpp"
#include "gpe/report.hpp"
#include "gpe/verdict.hpp"
#include "gpe/watchdog.hpp"

namespace undula::gpe {
namespace {

/// A later stage's fields are read only when it begins, which is too late to find a fault in them.
void check_later_fields(const Problem& problem, Precision precision, const Device& device) {
    const auto read = precision == Precision::f32 ? &Field::read_finite<float> : &Field::read_finite<double>;
    for (const Stage& stage : std::span(problem.stages).subspan(1)) {
        for (const FieldPointer& field : stage.model.fields()) {
            for (const Slab& slab : slabs_in(parallel::part_of(field->grid().shape(), 0, device.team())))
                (*field.*read)(slab.box, stage.start, device.threads(), [](const FieldRun&) {});
        }
    }
}

/// The last that a longer stage would take too.
Index last_whole_step(const Stage& stage) {
    return stage.steps() - (is_whole_steps(stage.evolve->t_end - stage.start, stage.evolve->dt) ? 0 : 1);
}

std::vector<double> ends_up_to(const Problem& problem, std::size_t stage) {
    std::vector<double> ends(stage + 1);
    for (std::size_t n = 0; n <= stage; ++n)
        ends[n] = problem.stages.at(n).evolve.value_or(Evolution{}).t_end;
    return ends;
}

/// The end of the stage that a checkpoint is in may move, but not to before it.
void check_ends(const Problem& problem, const io::Archive& saved) {
    const auto number = saved.get<std::size_t>("stage");
    const auto t = saved.get<double>("condensate/time");
    const std::vector<double> ends = ends_up_to(problem, number);
    const auto earlier = saved.get<std::vector<double>>("ends");
    const std::size_t moved = std::ranges::mismatch(ends, earlier).in1 - ends.begin();
    if (moved > number) return;
    const Stage& stage = problem.stages[moved];
    if (moved == number && saved.get<Index>("step") <= last_whole_step(stage) &&
        is_whole_steps(t - stage.start, stage.evolve->dt))
        return;
    throw InputError(
        fmt::format("{}.t_end has changed, but the run has reached t = {:g} already; only a stage that it "
                    "has not left can end elsewhere, and no earlier than that",
                    stage.key, t));
}

struct Due {
    bool rows = false;
    bool look = false;
    bool frame = false;
};

/// Takes one condensate through the stages.
class Run {
public:
    Run(const Problem& problem, const Device& device, io::Job& job)
        : problem_(&problem),
          device_(device),
          job_(&job),
          listener_{.on_warning =
                        [this](const std::string& warning) { job_->warn(warnings_.emplace_back(warning)); }},
          recorder_(problem, job,
                    {.on_warning = [this](const std::string& warning) { warn_once("frames", warning); }}) {
        for (const Stage& stage : problem.stages) total_steps_ += stage.steps();
    }

    void execute() {
        const std::optional<io::Archive> earlier = job_->resumed();
        if (earlier && earlier->has("evolution")) {
            keep((*earlier)["evolution"]);
            job_->begin(frame_layout(*problem_));
            for (const std::string& warning : warnings_) job_->warn(warning);
        } else if (!begin()) {
            return;
        }

        Record last;
        for (;; enter(stage_ + 1)) {
            const bool was_stopped = !evolve();
            last = record(inspect());
            recorder_.write_rows(last);
            if (was_stopped || stage_ + 1 == problem_->stages.size()) break;
            if (cadences_of(*problem_, stage()).ends_with_frame) recorder_.write_frame(*condensate_);
        }
        conclude(last);
        summary().set("mass_drift", last.observables.mass - first_mass_);
        summary().set("energy_drift", last.observables.energy - first_energy_);
    }

private:
    Value& summary() { return job_->summary(); }
    const Stage& stage() const { return problem_->stages[stage_]; }

    /// All that comes before the first step. Says whether one is to be taken.
    bool begin() {
        condensate_ = make_condensate(*problem_, device_, job_->resources().precision, listener_);
        if (const std::optional<io::Archive> warm = job_->inheritance()) start_warm(*warm);
        watchdog_.restart(stage());
        // A guess at the ground state need not be resolved, and its noise will not last.
        if (!problem_->relaxes) watchdog_.expect(problem_->initial.noise);
        Record first = record(problem_->relaxes ? condensate_->measure().observables : inspect());
        job_->begin(frame_layout(*problem_));
        summary().set("initial", recorder_.describe(first));
        if (problem_->relaxes) summary().set("ground_state", Value());
        summary().set("final", Value());

        const bool goes_on = !problem_->relaxes || relax(first);
        if (!goes_on || !problem_->stages.back().evolve) {
            recorder_.write_rows(first);
            conclude(first);
            job_->discard_checkpoints();
            return false;
        }
        if (!stage().evolve) first = record(enter(1));
        recorder_.write_rows(first);
        if (problem_->output.fields_every) recorder_.write_frame(*condensate_);
        first_mass_ = first.observables.mass;
        first_energy_ = first.observables.energy;
        wall_ = {};
        return true;
    }

    void start_warm(const io::Archive& earlier) {
        condensate_->keep_shape(earlier);
        if (stage().model.rotates() && problem_->search.starts == 1)
            listener_.on_warning(
                "A warm start keeps the vortices of the run before for as long as they are stable, and "
                "another number may have a lower energy; raise ground_state.starts to look for it.");
    }

    /// Says whether to go on. A state that is no ground state is still written, to be looked at or started
    /// from.
    bool relax(Record& found) {
        const Relaxation relaxation = condensate_->relax(problem_->search, job_->bookmark("search"));
        const Judgement judgement = judge(relaxation, problem_->stages.front(), problem_->units);
        const bool has_converged = relaxation.best().verdict == Verdict::converged;
        found = {condensate_->time(), judgement.state.observables, integrals()};
        if (has_converged)
            summary().set("ground_state", with_convergence(recorder_.describe(found), judgement.state));
        if (problem_->search.starts > 1 || !has_converged)
            summary().set("starts", describe_starts(relaxation, problem_->units));
        if (!judgement.failure.empty()) {
            recorder_.write_last_frame(*condensate_);
            throw RunError(judgement.failure);
        }
        if (has_converged)
            std::ranges::for_each(watchdog_.inspect(relaxation.best().found, 0), listener_.on_warning);
        std::ranges::for_each(judgement.warnings, listener_.on_warning);
        if (relaxation.was_stopped) return false;
        job_->bequeath([&](const io::Archive& archive) { condensate_->keep_shape(archive); });
        return true;
    }

    /// The last stage's memory is freed before this one's is taken.
    Observables enter(std::size_t number) {
        const Stage& stage = problem_->stages[stage_ = number];
        step_ = 0;
        job_->finish_frames();
        const AnyState earlier = condensate_->snapshot();
        condensate_.reset();
        condensate_ = begin_stage(stage, earlier, stage.start, listener_);
        watchdog_.restart(stage);
        watchdog_.expect(stage.noise);
        return inspect();
    }

    /// Says whether to go on. What is due at the step where it ends is left to the caller.
    bool evolve() {
        const auto [rows, frames, looks, ends_with_frame] = cadences_of(*problem_, stage());
        const Index total = stage().steps();
        const io::Keeper keeper = [this](const io::Archive& archive) { keep(archive["evolution"]); };
        const double earlier_seconds = stepping_seconds_;
        const Index earlier_steps = step_;
        Pace pace;
        take_steps(0, false);  // which sets the clock of a run whose end has moved
        // A checkpoint comes before what is due at its step, which may depend on where the run is to end.
        for (bool goes_on = true;;) {
            if (step_ == last_whole_step(stage()) && stage_ + 1 == problem_->stages.size())
                job_->leave_checkpoint(keeper);
            if (step_ == total || !goes_on) return goes_on;

            const auto is_due = [&](const Cadence& cadence) {
                return step_ > 0 && cadence.next_after(step_ - 1) == step_;
            };
            const Index due =
                std::min({rows.next_after(step_), frames.next_after(step_), looks.next_after(step_)});
            const Index stop =
                std::min({due, step_ + pace.burst(), std::max(last_whole_step(stage()), step_ + 1)});
            if (is_due(rows) && !is_due(frames) && hides_search(stop - step_)) {
                write_rows_around([&] { take_steps(stop - step_, stop == due); });
            } else {
                attend({.rows = is_due(rows), .look = is_due(looks), .frame = is_due(frames)});
                take_steps(stop - step_, stop == due);
            }
            pace.record(step_ - earlier_steps, device_.team().max(stepping_seconds_ - earlier_seconds));
            goes_on =
                job_->pause({.done = steps_, .total = total_steps_, .seconds = wall_.seconds()}, keeper);
        }
    }

    void attend(const Due& due) {
        if (due.rows) {
            recorder_.write_rows(record(inspect()));
        } else if (due.look) {
            inspect();
        } else if (due.frame || device_.team().any(since_check_.seconds() > 2)) {
            condensate_->check_finite();
            since_check_ = {};
        }
        if (due.frame) recorder_.write_frame(*condensate_);
    }

    /// On a 2D grid that fills a GPU, the host's search for vortices takes as long as several steps. Damped
    /// ones keep the host waiting.
    bool hides_search(Index steps) const {
        constexpr Index fewest_points = 1 << 18;
        constexpr Index fewest_steps = 10;
        return device_.gpu() && !device_.team().is_shared() && stage().grid.rank == 2 &&
               stage().model.damping == 0 && stage().grid.size() >= fewest_points && steps >= fewest_steps;
    }

    /// The rows are of the state before the steps, and are written even if those fail.
    void write_rows_around(const std::function<void()>& steps) {
        Record found{condensate_->time(), inspect(), integrals()};
        std::future<std::vector<Vortex>> vortices = condensate_->vortices_later();
        const auto write = [&] {
            found.observables.vortices = vortices.get();
            found.observables = in_units(std::move(found.observables), problem_->units);
            recorder_.write_rows(found);
        };
        try {
            steps();
        } catch (const Error&) {
            try {
                write();
            } catch (const Error& second) {
                job_->warn(fmt::format("The row at t = {:g} is lost: {}", found.t, second.what()));
            }
            throw;
        }
        write();
    }

    void take_steps(Index count, bool for_output) {
        const Trace trace("step");
        const Stopwatch stopwatch;
        const double t =
            step_ + count == stage().steps() ? stage().evolve->t_end : condensate_->time_after(count);
        condensate_->advance_to(t);
        if (for_output) condensate_->settle();
        device_.synchronize();
        stepping_seconds_ += stopwatch.seconds();
        step_ += count;
        steps_ += count;
        summary().set("steps", steps_);
        summary().set("t", t);
        summary().set("ms_per_step", 1e3 * stepping_seconds_ / static_cast<double>(steps_));
    }

    void keep(const io::Archive& archive) {
        archive("stage", stage_);
        archive("step", step_);
        archive.put("ends", ends_up_to(*problem_, stage_));
        if (!archive.is_saving()) {
            condensate_ = empty_condensate(stage(), device_, job_->resources().precision);
            watchdog_.restart(stage());
        }
        archive("condensate", *condensate_);
        archive("watchdog", watchdog_);
        archive("warnings", warnings_);
        archive("warned", warned_);
        archive("steps", steps_);
        archive("first_mass", first_mass_);
        archive("first_energy", first_energy_);
        archive("stepping_seconds", stepping_seconds_);
        archive("seconds", wall_);
    }

    void conclude(const Record& last) {
        recorder_.write_last_frame(*condensate_);
        summary().set("final", recorder_.describe(last));
    }

    Observables inspect() {
        const Measurement measurement = condensate_->measure();
        since_check_ = {};
        std::ranges::for_each(watchdog_.inspect(measurement, condensate_->time()), listener_.on_warning);
        return measurement.observables;
    }

    Record record(Observables observables) {
        observables.vortices = condensate_->vortices();
        return {condensate_->time(), in_units(std::move(observables), problem_->units), integrals()};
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
        if (std::ranges::count(warned_, subject) > 0) return;
        warned_.push_back(subject);
        listener_.on_warning(warning);
    }

    const Problem* problem_;
    Device device_;
    io::Job* job_;
    Listener listener_;
    Recorder recorder_;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
    std::vector<std::string> warnings_;
    std::vector<std::string> warned_;  ///< The subjects of those that are given once.
    std::size_t stage_ = 0;
    Index step_ = 0;  ///< Within it.
    Index steps_ = 0;
    Index total_steps_ = 0;
    double first_mass_ = 0;
    double first_energy_ = 0;
    double stepping_seconds_ = 0;
    Stopwatch wall_;
    Stopwatch since_check_;
};

}  // namespace

void run_case(const Case& description, io::Job& job) {
    const Problem problem = read_case(description);
    for (const std::string& warning : warnings_for(problem)) job.warn(warning);
    if (!job.enlist(most_ranks(problem), problem.stages.front().grid.rank == 1
                                             ? "the grid has one axis"
                                             : "each needs a plane of the grid"))
        return;
    const Device device = job.admit(plan_of(problem, job.resources()));
    if (problem.units.is_laboratory)
        job.summary().set("couplings", describe_couplings(problem.stages.front(), problem.units));
    if (const std::optional<io::Archive> earlier = job.resumed(); earlier && earlier->has("evolution"))
        check_ends(problem, (*earlier)["evolution"]);
    if (job.is_dry_run()) return;
    check_later_fields(problem, job.resources().precision, device);
    Run(problem, device, job).execute();
}

}  // namespace undula::gpe
