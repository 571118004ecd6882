#include "gpe/run.hpp"

#include <algorithm>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "device/trace.hpp"
#include "gpe/condensate.hpp"
#include "gpe/plan.hpp"
#include "gpe/preflight.hpp"
#include "gpe/read_case.hpp"
#include "gpe/recorder.hpp"
#include "gpe/report.hpp"
#include "gpe/verdict.hpp"
#include "gpe/watchdog.hpp"

namespace undula::gpe {
namespace {

struct Due {
    bool rows = false;
    bool look = false;
    bool frame = false;
};

/// Takes one condensate through the stages.
class Run {
public:
    Run(const Problem& problem, const Device& device, io::Job& job)
        : problem_(&problem), device_(device), job_(&job), recorder_(problem, job) {
        for (const Stage& stage : problem.stages) total_steps_ += stage.steps();
    }

    void execute() {
        const std::optional<io::Archive> earlier = job_->resumed();
        if (earlier && earlier->has("evolution")) {
            keep((*earlier)["evolution"]);
            job_->begin(frame_layout(*problem_));
            recorder_.repeat_warnings();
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
    const Listener& listener() const { return recorder_.listener(); }

    /// All that comes before the first step. Says whether one is to be taken.
    bool begin() {
        condensate_ = make_condensate(*problem_, device_, job_->resources().precision, listener());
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
        condensate_->load_shape(earlier);
        if (stage().model.rotates() && problem_->search.starts == 1)
            listener().on_warning(
                "A warm start keeps the vortices of the run before for as long as they are stable, and "
                "another number may have a lower energy; raise ground_state.starts to look for it.");
    }

    /// Says whether to go on. A state that is no ground state is still written, to be looked at or started
    /// from.
    bool relax(Record& found) {
        const Relaxation relaxation = condensate_->relax(problem_->search, job_->bookmark("search"));
        const Judgement judgement = judge(relaxation, problem_->stages.front(), problem_->units);
        const bool has_converged = relaxation.best().verdict == Verdict::converged;
        found = {condensate_->time(), judgement.state.observables, recorder_.integrals(*condensate_)};
        if (has_converged)
            summary().set("ground_state", with_convergence(recorder_.describe(found), judgement.state));
        if (problem_->search.starts > 1 || !has_converged)
            summary().set("starts", describe_starts(relaxation, problem_->units));
        if (!judgement.failure.empty()) {
            recorder_.write_last_frame(*condensate_);
            throw RunError(judgement.failure);
        }
        if (has_converged)
            std::ranges::for_each(watchdog_.inspect(relaxation.best().found, 0), listener().on_warning);
        std::ranges::for_each(judgement.warnings, listener().on_warning);
        if (relaxation.was_stopped) return false;
        job_->bequeath([&](const io::Archive& archive) { condensate_->save_shape(archive); });
        return true;
    }

    /// The last stage's memory is freed before this one's is taken.
    Observables enter(std::size_t number) {
        const Stage& stage = problem_->stages[stage_ = number];
        step_ = 0;
        job_->finish_frames();
        const AnyState earlier = condensate_->snapshot();
        condensate_.reset();
        condensate_ = begin_stage(stage, earlier, stage.start, listener());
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
            if (step_ == stage().whole_steps() && stage_ + 1 == problem_->stages.size())
                leave_checkpoint(keeper);
            if (step_ == total || !goes_on) return goes_on;

            const auto is_due = [&](const Cadence& cadence) {
                return step_ > 0 && cadence.next_after(step_ - 1) == step_;
            };
            const Index due =
                std::min({rows.next_after(step_), frames.next_after(step_), looks.next_after(step_)});
            const Index stop =
                std::min({due, step_ + pace.burst(), std::max(stage().whole_steps(), step_ + 1)});
            if (is_due(rows) && !is_due(frames) && hides_vortex_search(stop - step_)) {
                recorder_.write_rows_around(*condensate_, inspect(),
                                            [&] { take_steps(stop - step_, stop == due); });
            } else {
                attend({.rows = is_due(rows), .look = is_due(looks), .frame = is_due(frames)});
                take_steps(stop - step_, stop == due);
            }
            pace.record(step_ - earlier_steps, device_.team().max(stepping_seconds_ - earlier_seconds));
            goes_on =
                job_->pause({.done = steps_, .total = total_steps_, .seconds = wall_.seconds()}, keeper);
        }
    }

    /// The job only warns if it cannot write this one, so a fault of the state must come to light before.
    void leave_checkpoint(const io::Keeper& keeper) {
        condensate_->settle();
        condensate_->check_finite();
        job_->leave_checkpoint(keeper);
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
    bool hides_vortex_search(Index steps) const {
        constexpr Index fewest_points = 1 << 18;
        constexpr Index fewest_steps = 10;
        return device_.gpu() && !device_.team().is_shared() && stage().grid.rank == 2 &&
               stage().model.damping == 0 && stage().grid.size() >= fewest_points && steps >= fewest_steps;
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
        archive("stage", stage_);  // which `check_ends` has vetted
        archive.count("step", step_, stage().steps());
        archive.put("ends", ends_up_to(*problem_, stage_));
        if (!archive.is_saving()) {
            condensate_ = empty_condensate(stage(), device_, job_->resources().precision);
            watchdog_.restart(stage());
        }
        archive("condensate", *condensate_);
        archive("watchdog", watchdog_);
        recorder_.keep(archive);
        archive.count("steps", steps_);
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
        std::ranges::for_each(watchdog_.inspect(measurement, condensate_->time()), listener().on_warning);
        return measurement.observables;
    }

    Record record(Observables observables) { return recorder_.record(*condensate_, std::move(observables)); }

    const Problem* problem_;
    Device device_;
    io::Job* job_;
    Recorder recorder_;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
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
