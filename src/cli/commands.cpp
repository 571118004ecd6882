#include "cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "cli/display.hpp"
#include "cli/progress_line.hpp"
#include "cli/signals.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "io/json.hpp"
#include "io/toml.hpp"
#include "parallel/mpi.hpp"
#include "run/info.hpp"
#include "run/run.hpp"
#include "run/solvers.hpp"

namespace undula::cli {
namespace {

void print(const Value& summary, const Style& style) {
    if (style.json) {
        fmt::print("{}\n", to_json(summary));
    } else if (!style.quiet) {
        fmt::print("{}", tabulate(summary));
    }
}

/// The one of `items` that `name_of` calls `name`.
template <class Items, class NameOf>
const auto& named(const Items& items, const NameOf& name_of, const std::string& name, std::string_view kind) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), name_of);
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return items[found - names.begin()];
    throw InputError(fmt::format("there is no {} \"{}\"; {}", kind, abridged(name), suggestion(name, names)));
}

std::string stem_of(const std::string& file) {
    return std::filesystem::path(file).stem();
}

/// Ranks that were meant to be independent would otherwise each work on a part of the first one's case.
void check_same_task(const Team& team, const Case& description, const RunOptions& options) {
    const std::string task =
        fmt::format("{} {} {} {} {}", io::case_to_json(description.settings), options.out.string(),
                    options.resume, options.dry_run, options.resources.precision == Precision::f32);
    if (team.is_shared() && team.broadcast(task) != task)
        throw InputError(
            "the ranks were given different cases or folders, but they share one run; use a [sweep], or set "
            "UNDULA_MPI=off for runs that are independent");
}

int conclude(const Result& result, const RunArguments& arguments, const Style& style) {
    const RunOptions& options = arguments.options;
    print(result.summary, style);
    if (!style.json && !style.quiet && !options.dry_run) {
        if (!options.out.empty()) {
            fmt::print("\nThe results are in {}\n", options.out.string());
        } else if (!arguments.hint.empty()) {
            const auto table = result.tables.find(arguments.preview);
            fmt::print("{}\n{}\n", table == result.tables.end() ? "" : excerpt(table->second),
                       arguments.hint);
        }
    }
    if (result.summary.at("status").text() == "done") return exit_done;
    std::string message = "the run ended early";
    if (!options.out.empty() && result.summary.find("plan")) {
        message += ", and what it had so far is in " + (options.out / "result.h5").string();
        const bool can_go_on =
            result.summary.find("sweep") || !result.summary.at("plan.checkpoint_bytes").is_null();
        message += can_go_on ? "; the same command with --resume goes on" : "; it has no checkpoint";
    }
    complain("stopped", message);
    return exit_stopped;
}

/// Only the first rank's status counts.
int run_on(const Team& team, const std::function<Case()>& describe, const RunArguments& arguments,
           const Style& style) {
    const bool speaks = team.is_first();
    ProgressLine progress_line;
    const auto tell = [&](const char* kind, const std::string& text) {
        progress_line.clear();
        if (speaks) complain(kind, text);
    };
    RunOptions options = arguments.options;
    options.on_warning = std::bind_front(tell, "warning");
    options.on_progress = [&](const Progress& progress) {
        if (speaks && !style.quiet) progress_line.show(progress);
        return !is_asked_to_stop();
    };
    io::Venue venue{.team = team, .wants_checkpoint = take_checkpoint_request};
    if (!style.quiet) venue.on_note = std::bind_front(tell, "note");

    try {
        Case description;
        team.together([&] {
            description = describe();
            for (const std::string& assignment : arguments.assignments) io::assign(description, assignment);
            check_same_task(team, description, options);
        });
        const Result result = run(description, options, venue);
        progress_line.clear();
        return speaks ? conclude(result, arguments, style) : exit_done;
    } catch (const RunFailure& failure) {
        progress_line.clear();
        if (speaks) print(failure.partial().summary, style);
        tell("error", failure.what());
        return exit_failed;
    } catch (const std::exception& error) {
        tell("error", error.what());
        return dynamic_cast<const InputError*>(&error) ? exit_bad_input : exit_failed;
    }
}

}  // namespace

void complain(const char* kind, const std::string& message) {
    std::fputs(fmt::format("undula: {}: {}\n", kind, message).c_str(), stderr);
}

int run_command(const std::function<Case()>& describe, const RunArguments& arguments, const Style& style) {
    catch_signals();
    const Team team = parallel::join_ranks();
    const int status = run_on(team, describe, arguments, style);
    if (team.is_shared())
        std::fflush(stdout);  // before another rank's status makes the launcher end this one
    return team.of_first(status);
}

int example_command(const std::string& name) {
    const auto name_of = [](const embedded::File& file) { return stem_of(file.name); };
    if (!name.empty()) {
        fmt::print("{}", named(embedded::examples(), name_of, stem_of(name), "example").text);
        return exit_done;
    }
    for (const embedded::File& example : embedded::examples()) {
        const std::string_view text = example.text;  // it opens with "# " and a line about itself
        fmt::print("{:<24}{}\n", name_of(example), text.substr(2, text.find('\n') - 2));
    }
    return exit_done;
}

int info_command(const std::string& solver, const Style& style) {
    if (solver.empty()) {
        print(describe_installation(), style);
    } else {
        fmt::print("{}", io::key_reference(named(solvers(), &Solver::name, solver, "solver").keys()));
    }
    return exit_done;
}

}  // namespace undula::cli
