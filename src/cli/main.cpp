#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "cli/commands.hpp"
#include "cli/shorthands.hpp"

namespace undula::cli {
namespace {

/// The flags of every command that computes.
void add_computing_flags(CLI::App& command, RunArguments& arguments, Style& style) {
    RunOptions& options = arguments.options;
    Resources& resources = options.resources;
    command.add_option("--set", arguments.assignments, "Change a key of the case; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false)
        ->take_all();
    command
        .add_option_function<std::string>(
            "--out", [&](const std::string& folder) { options.out = folder; }, "The folder for the results")
        ->type_name("DIR");
    command.add_flag("--dry-run", options.dry_run, "Check the case and print the plan");
    command.add_option("--device", resources.device, "auto (default), cpu, gpu or gpu:N");
    command.add_option("--threads", resources.threads, "CPU threads (default: all cores)");
    command
        .add_option_function<std::string>(
            "--precision",
            [&](const std::string& name) {
                resources.precision = name == "f32" ? Precision::f32 : Precision::f64;
            },
            "f64 (default) or f32")
        ->check(CLI::IsMember({"f64", "f32"}));
    command.add_flag("--force", options.force, "Replace a result that is already in the folder");
    command.add_flag("--json", style.json, "Print the summary as one JSON object");
    command.add_flag("--quiet", style.quiet, "Print no progress and no table");
}

void add_integral_flags(CLI::App& command, IntegralWords& words) {
    command.add_option("formula", words.formula, "Such as 'exp(-x^2)*cos(y)'")->required();
    command.add_option("limits", words.limits, "For each variable, such as x=0:inf y=-pi:pi")
        ->required()
        ->take_all();
    const auto add = [&](const std::string& key, const char* type, const char* meaning) {
        std::string flag = "--" + key;
        std::ranges::replace(flag, '_', '-');
        command
            .add_option_function<std::string>(
                flag, [&words, key](const std::string& text) { words.keys[key] = text; }, meaning)
            ->type_name(type);
    };
    add("rule", "R", "adaptive (default), midpoint, trapezoid, simpson, boole or gauss");
    add("intervals", "N", "A fixed grid, with this many on each axis (for gauss, points)");
    add("atol", "E", "The absolute error allowed (default 1e-10)");
    add("rtol", "E", "Or the relative error, if that is more (default 1e-10)");
    add("max_evaluations", "N", "The budget (default 2e8)");
}

/// Last first, as the parser takes them. A formula may begin with a minus sign, which a blank hides from it.
std::vector<std::string> words_of(int argc, char** argv) {
    std::vector<std::string> words(argv + 1, argv + argc);
    for (std::string& word : words) {
        if (words.front() == "integrate" && word.starts_with('-') && !word.starts_with("--") && word != "-h")
            word.insert(0, " ");
    }
    std::ranges::reverse(words);
    return words;
}

int dispatch(int argc, char** argv) {
    CLI::App app("Undula: wave and quantum physics on CPU and GPU", "undula");
    app.option_defaults()->take_last();
    app.set_version_flag("--version", std::string("undula ") + version());
    app.require_subcommand(0, 1);
    Style style;

    RunArguments arguments;
    std::string file;
    CLI::App& run = *app.add_subcommand("run", "Run a case file, by default into <case name>.out");
    run.add_option("case", file, "The case, in TOML")->required();
    add_computing_flags(run, arguments, style);

    std::vector<std::string> atoms;
    CLI::App& pair = *app.add_subcommand("pair", "The electron-gas potential of two atoms");
    pair.add_option("atoms", atoms, "Such as Ar Kr, or Na+ Cl-; more than two give every pair of them")
        ->required()
        ->take_all();
    add_computing_flags(pair, arguments, style);

    IntegralWords integral;
    CLI::App& integrate = *app.add_subcommand("integrate", "Integrate a formula over a box");
    add_integral_flags(integrate, integral);
    add_computing_flags(integrate, arguments, style);

    std::string name;
    CLI::App& example = *app.add_subcommand("example", "List the built-in cases, or print one");
    example.add_option("name", name, "The case to print");

    CLI::App& info =
        *app.add_subcommand("info", "Show the version, devices and libraries, or a solver's keys");
    info.add_option("solver", name, "The solver whose keys to list");
    info.add_flag("--json", style.json, "Print one JSON object");

    try {
        app.parse(words_of(argc, argv));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? exit_done : exit_bad_input;
    }
    if (run && arguments.options.out.empty())
        arguments.options.out = std::filesystem::path(file).stem() += ".out";
    if (run) return run_command(load_case(file), arguments, style);
    if (pair) {
        arguments.preview = atoms.size() <= 2 ? "curves" : "";
        arguments.hint = "With --out DIR, all the results and a LAMMPS table are written there.";
        return run_command(pair_case(atoms, !arguments.options.out.empty()), arguments, style);
    }
    if (integrate) return run_command(integral_case(integral), arguments, style);
    if (example) return example_command(name);
    if (info) return info_command(name, style);
    std::fputs(app.help().c_str(), stderr);
    return exit_bad_input;
}

}  // namespace
}  // namespace undula::cli

int main(int argc, char** argv) {
    using namespace undula::cli;
    try {
        const int status = dispatch(argc, argv);
        if (std::fflush(stdout) != 0) throw undula::RunError("cannot write to standard output");
        return status;
    } catch (const undula::InputError& error) {
        complain("error", error.what());
        return exit_bad_input;
    } catch (const std::exception& error) {
        complain("error", error.what());
        return exit_failed;
    }
}
