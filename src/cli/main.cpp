#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "cli/commands.hpp"

namespace undula::cli {
namespace {

/// The flags of every command that computes.
void add_computing_flags(CLI::App& command, RunOptions& options, Style& style) {
    Resources& resources = options.resources;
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

int dispatch(int argc, char** argv) {
    CLI::App app("Undula: wave and quantum physics on CPU and GPU", "undula");
    app.option_defaults()->take_last();
    app.set_version_flag("--version", std::string("undula ") + version());
    app.require_subcommand(0, 1);
    Style style;

    RunArguments arguments;
    CLI::App& run = *app.add_subcommand("run", "Run a case file");
    run.add_option("case", arguments.file, "The case, in TOML")->required();
    run.add_option("--set", arguments.assignments, "Change a key, as in model.contact=10; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false)
        ->take_all();
    run.add_option_function<std::string>(
           "--out", [&](const std::string& folder) { arguments.options.out = folder; },
           "The folder for the results (default: <case name>.out)")
        ->type_name("DIR");
    run.add_flag("--dry-run", arguments.options.dry_run, "Check the case and print the plan");
    add_computing_flags(run, arguments.options, style);

    std::string name;
    CLI::App& example = *app.add_subcommand("example", "List the built-in cases, or print one");
    example.add_option("name", name, "The case to print");

    CLI::App& info =
        *app.add_subcommand("info", "Show the version, devices and libraries, or a solver's keys");
    info.add_option("solver", name, "The solver whose keys to list");
    info.add_flag("--json", style.json, "Print one JSON object");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? exit_done : exit_bad_input;
    }
    if (run) return run_command(arguments, style);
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
