#include "cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string_view>

#include "cli/display.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "io/toml.hpp"
#include "run/info.hpp"
#include "run/solvers.hpp"

namespace undula::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// The first signal asks the run to stop and keep its state; a second ends the program at once.
void catch_interrupts() {
    for (const int signal : {SIGINT, SIGTERM}) {
        std::signal(signal, [](int) {
            interrupted = 1;
            std::signal(SIGINT, SIG_DFL);
            std::signal(SIGTERM, SIG_DFL);
        });
    }
    std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails a write, as a full disk does
}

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

}  // namespace

void complain(const char* kind, const std::string& message) {
    std::fputs(fmt::format("undula: {}: {}\n", kind, message).c_str(), stderr);
}

int run_command(Case description, const RunArguments& arguments, const Style& style) {
    io::hdf5::skip_cleanup_at_exit();
    for (const std::string& assignment : arguments.assignments) io::assign(description, assignment);

    ProgressLine progress_line;
    RunOptions options = arguments.options;
    options.on_warning = [&](const std::string& warning) {
        progress_line.clear();
        complain("warning", warning);
    };
    options.on_progress = [&](const Progress& progress) {
        if (!style.quiet) progress_line.show(progress);
        return interrupted == 0;
    };

    catch_interrupts();
    try {
        const Result result = run(description, options);
        progress_line.clear();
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
        const std::filesystem::path file = options.out / "result.h5";
        const bool has_begun = !options.out.empty() && result.summary.find("plan");
        complain("stopped", "the run ended early" +
                                (has_begun ? ", and what it had so far is in " + file.string() : ""));
        return exit_stopped;
    } catch (const RunFailure& failure) {
        progress_line.clear();
        print(failure.partial().summary, style);
        complain("error", failure.what());
        return exit_failed;
    }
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
