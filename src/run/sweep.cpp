// The ranks form as many groups as there are chains of runs, at most, and the groups take the chains in turn.
// So many small runs get a rank each, and a few large ones share theirs.
#include "run/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "io/json.hpp"
#include "run/combinations.hpp"
#include "run/run.hpp"
#include "run/sweep_report.hpp"

namespace undula {
namespace {

namespace fs = std::filesystem;

constexpr const char* warm_start_name = "warm_start.bin";

/// Holds the ground states of a sweep that has no folder.
std::shared_ptr<const fs::path> temporary_folder() {
    std::string name = fs::temp_directory_path() / "undula-XXXXXX";
    if (!mkdtemp(name.data()))
        throw InputError(fmt::format("cannot make {}; TMPDIR names another place", name));
    return {new fs::path(name), [](const fs::path* folder) {
                std::error_code error;
                fs::remove_all(*folder, error);
                delete folder;
            }};
}

class Sweep {
public:
    Sweep(const Case& description, const RunOptions& options, const io::Venue& venue, io::Job& job)
        : runs_(description), options_(&options), venue_(venue), job_(&job) {
        const Team& team = job.team();
        const Index chain = runs_.chain_length();
        const Index groups = std::min<Index>(runs_.count() / chain, team.size());
        const Index group = team.rank() * groups / team.size();
        venue_.team = team.split(static_cast<int>(group));
        venue_.on_note = nullptr;
        for (Index number = 0; number < runs_.count(); ++number) {
            if (number / chain % groups == group) own_.push_back(number);
        }
    }

    void execute() {
        const std::vector<Outcome> own_plans = check();
        if (job_->team().any(own_plans.size() < own_.size())) return job_->mark_stopped();
        const std::vector<Outcome> plans = gathered(own_plans);
        job_->admit(plan_of(plans));
        if (job_->team().is_first()) report_needs(plans, *job_);
        if (job_->is_dry_run()) return report_sweep(runs_, plans, *job_);

        job_->begin({});
        if (runs_.starts_warm() && !job_->writes_files()) temporary_ = temporary_folder();
        const std::vector<Outcome> outcomes = gathered(work());
        if (job_->team().is_first()) report_sweep(runs_, outcomes, *job_);
    }

private:
    fs::path folder_of(Index number) const {
        return job_->writes_files() ? options_->out / runs_.folder_of(number) : fs::path();
    }

    /// Every run's dry run, unless it is stopped.
    std::vector<Outcome> check() const {
        std::vector<Outcome> plans;
        for (const Index number : own_) {
            const Progress progress{
                .done = number, .total = runs_.count(), .seconds = clock_.seconds(), .unit = "check"};
            if (!venue_.team.all(!options_->on_progress || options_->on_progress(progress))) break;
            venue_.team.together([&] {
                try {
                    const RunOptions options{.resources = job_->resources(),
                                             .out = options_->resume ? folder_of(number) : "",
                                             .dry_run = true,
                                             .resume = options_->resume};
                    plans.push_back(outcome_of(number, run(runs_.case_of(number), options, venue_).summary));
                } catch (const Error& error) {
                    throw InputError(fmt::format("{}: {}", runs_.name_of(number), error.what()));
                }
            });
        }
        return plans;
    }

    io::Plan plan_of(const std::vector<Outcome>& plans) const {
        io::Plan plan{.method = fmt::format("a sweep of {} runs", runs_.count()),
                      .tables = {"sweep"},
                      .sequel = io::Sequel::collects};
        for (const Outcome& each : plans)
            plan.output_bytes += each.plan.is_null() ? 0 : each.plan.at("output_bytes").number();
        std::set<fs::path> files;
        for (Index number = 0; number < runs_.count(); ++number) {
            plan.parts.push_back(runs_.folder_of(number));
            for (const auto& [key, file] : io::files_named_in(runs_.case_of(number))) files.insert(file);
        }
        plan.files = {files.begin(), files.end()};
        return plan;
    }

    std::vector<Outcome> work() {
        std::vector<Outcome> outcomes;
        Index done_before = 0;
        const Stopwatch wall;
        const auto goes_on = [&] {
            const Index done = std::ssize(outcomes) * runs_.count() / std::ssize(own_);
            const double pace = static_cast<double>(outcomes.size() + 1) /
                                static_cast<double>(std::ssize(outcomes) + 1 - done_before);
            return !options_->on_progress || options_->on_progress({.done = done,
                                                                    .total = runs_.count(),
                                                                    .seconds = pace * wall.seconds(),
                                                                    .unit = "run"});
        };
        for (const Index number : own_) {
            const Outcome& outcome = outcomes.emplace_back(run_one(number, goes_on));
            done_before += outcome.was_done ? 1 : 0;
            // Each call must get further than the last, however short its time.
            const bool is_late = !outcome.was_done && outcome.status == "done" && seconds_left() <= 0;
            if (venue_.team.any(venue_.team.is_first() && (outcome.status == "stopped" || is_late)) ||
                !venue_.team.all(goes_on()))
                break;
        }
        return outcomes;
    }

    double seconds_left() const {
        return options_->max_walltime > 0 ? options_->max_walltime - clock_.seconds() : HUGE_VAL;
    }

    Outcome run_one(Index number, const std::function<bool()>& goes_on) {
        const RunOptions options{
            .resources = job_->resources(),
            .out = folder_of(number),
            .force = options_->force,
            .resume = options_->resume,
            .max_walltime = options_->max_walltime > 0 ? std::max(seconds_left(), 1e-9) : 0,
            .on_progress = [&](const Progress&) { return goes_on(); }};
        if (runs_.starts_warm()) pass_on_state(number);
        try {
            return outcome_of(number, run_unless_done(runs_.case_of(number), options, venue_).summary);
        } catch (const io::AlreadyDone& done) {
            Outcome outcome = outcome_of(number, *done.summary);
            outcome.was_done = true;
            return outcome;
        } catch (const RunFailure& failure) {
            return outcome_of(number, failure.partial().summary);
        } catch (const InputError& error) {
            return {.number = number, .status = "failed", .failure = error.what()};
        }
    }

    /// From the latest run of its chain that has found a ground state.
    void pass_on_state(Index number) {
        const auto file_of = [&](Index run) {
            return temporary_ ? *temporary_ / runs_.folder_of(run) : folder_of(run) / warm_start_name;
        };
        const Index first = number - number % runs_.chain_length();
        Index donor = number - 1;
        for (std::error_code error; donor >= first && !fs::exists(file_of(donor), error);) --donor;
        donor = venue_.team.of_first(donor);
        venue_.inheritance = donor >= first ? file_of(donor) : fs::path();
        venue_.bequest = number + 1 < first + runs_.chain_length() ? file_of(number) : fs::path();
    }

    /// For the first rank: each run's, from the first rank of its group. One that has not run has no status.
    std::vector<Outcome> gathered(const std::vector<Outcome>& own) const {
        std::string lines;
        for (const Outcome& outcome : own)
            lines += venue_.team.is_first() ? to_json(to_value(outcome)) + "\n" : "";
        lines = job_->team().gather(std::move(lines));
        std::vector<Outcome> all(runs_.count());
        for (std::size_t first = 0, end = 0; (end = lines.find('\n', first)) != std::string::npos;
             first = end + 1) {
            Outcome outcome = outcome_from(io::from_json(std::string_view(lines).substr(first, end - first)));
            all[outcome.number] = std::move(outcome);
        }
        return all;
    }

    Combinations runs_;
    const RunOptions* options_;
    io::Venue venue_;  ///< Of this rank's group.
    io::Job* job_;
    std::vector<Index> own_;
    std::shared_ptr<const fs::path> temporary_;
    Stopwatch clock_;
};

}  // namespace

void run_sweep(const Case& description, const RunOptions& options, const io::Venue& venue, io::Job& job) {
    Sweep(description, options, venue, job).execute();
}

}  // namespace undula
