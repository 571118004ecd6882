#include "cli/program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "cli/commands.hpp"
#include "cli/plot.hpp"
#include "cli/shorthands.hpp"
#include "io/duration.hpp"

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
    command.add_flag("--force", options.force, "Replace a result that is already in the folder");
    command.add_flag("--json", style.json, "Print the summary as one JSON object");
    command.add_flag("--quiet", style.quiet, "Print no progress and no table");
    command
        .add_option_function<std::string>(
            "--precision",
            [&](const std::string& name) {
                resources.precision = name == "f32" ? Precision::f32 : Precision::f64;
            },
            "f64 (default) or f32")
        ->check(CLI::IsMember({"f64", "f32"}));
}

/// Adds flags that stand for keys of a case: --max-evaluations for max_evaluations.
class KeyFlags {
public:
    KeyFlags(CLI::App& command, Value& keys) : command_(&command), keys_(&keys) {}

    void argument(const std::string& key, const char* meaning) const { add(key, key, meaning)->required(); }
    void value(const std::string& key, const char* type, const char* meaning) const {
        add(flag_of(key), key, meaning)->type_name(type);
    }
    /// Its items stand between commas.
    void list(const std::string& key, const char* type, const char* meaning) const {
        const auto set = [keys = keys_, key](const std::string& text) { keys->set(key, items_of(text)); };
        command_->add_option_function<std::string>(flag_of(key), set, meaning)->type_name(type);
    }
    void flag(const std::string& key, const char* meaning) const {
        command_->add_flag_callback(flag_of(key), [keys = keys_, key] { keys->set(key, true); }, meaning);
    }

private:
    static std::string flag_of(std::string key) {
        std::ranges::replace(key, '_', '-');
        return "--" + key;
    }

    CLI::Option* add(const std::string& name, const std::string& key, const char* meaning) const {
        const auto set = [keys = keys_, key](const std::string& text) { keys->set(key, text); };
        return command_->add_option_function<std::string>(name, set, meaning);
    }

    CLI::App* command_;
    Value* keys_;
};

void add_integral_flags(CLI::App& command, IntegralWords& words) {
    command.add_option("formula", words.formula, "Such as 'exp(-x^2)*cos(y)'")->required();
    command.add_option("limits", words.limits, "For each variable, such as x=0:inf y=-pi:pi")
        ->required()
        ->take_all();
    const KeyFlags add(command, words.keys);
    add.value("rule", "R", "adaptive (default), midpoint, trapezoid, simpson, boole or gauss");
    add.value("intervals", "N", "A fixed grid, with this many on each axis (for gauss, points)");
    add.value("atol", "E", "The absolute error allowed (default 1e-10)");
    add.value("rtol", "E", "Or the relative error, if that is more (default 1e-10)");
    add.value("max_evaluations", "N", "The budget (default 2e8)");
}

void add_spectrum_flags(const KeyFlags& add) {
    add.argument("file", "Text from an instrument or a spreadsheet, a WAV file or a .npy file");
    add.value("rate", "HZ", "Samples a second, if the file does not say; such as 48000 or 2.5MHz");
    add.value("method", "M", "periodogram (default), welch or spectrogram");
    add.value("window", "W", "hann (default), rectangular, hamming, blackman, blackman-harris or flat-top");
    add.value("segment", "N", "The samples in a segment, for welch and spectrogram (default 256)");
    add.value("overlap", "N", "The samples that two segments share (default: half)");
    add.flag("keep_mean", "Leave the mean in");
    add.value("peaks", "N", "How many to list for each channel (default 10)");
    add.list("channels", "A,B", "Those to analyse, by title or by number from 1 (default: all)");
    add.flag("iq", "Take the channels in pairs, as real and imaginary parts");
    add.value("axis", "N", "A .npy file: the axis of time, 0 or 1 (default: the longer)");
    add.value("time", "COLUMN", "Text: the column of the time, by title or number, or none");
    add.value("time_unit", "UNIT", "Text: the unit of that column, such as ms");
    add.value("lines", "A:B", "Text: read only these lines of data; either end may be left out");
    add.value("separator", "S", "Text: comma, semicolon, tab, blank, or one character");
    add.value("decimal", "D", "Text: point or comma");
}

void add_transform_flags(const KeyFlags& add) {
    add.argument("input", "A .npy file");
    add.argument("output", "The .npy file to write");
    add.flag("inverse", "The inverse transform");
    add.flag("real", "From real values to half a spectrum, or with --inverse back");
    add.list("axes", "0,1", "Those to transform (default: all); the others are a batch");
    add.value("norm", "NORM", "backward (default), ortho, forward or none");
    add.value("length", "N", "Of the real result's last transformed axis, with --real --inverse");
}

/// Last first, as the parser takes them. A formula may begin with a minus sign, which a blank hides from it.
std::vector<std::string> for_parser(std::vector<std::string> words) {
    for (std::string& word : words) {
        if (words.front() == "integrate" && word.starts_with('-') && !word.starts_with("--") && word != "-h")
            word.insert(0, " ");
    }
    std::ranges::reverse(words);
    return words;
}

/// The commands with their flags, and what those have set.
class CommandLine {
public:
    CommandLine() {
        app_.option_defaults()->take_last();
        app_.set_version_flag("--version", std::string("undula ") + version());
        app_.require_subcommand(0, 1);
        add_run();
        add_shorthands();
        add_others();
    }
    CommandLine(const CommandLine&) = delete;
    CommandLine& operator=(const CommandLine&) = delete;
    ~CommandLine() = default;

    int obey(const std::vector<std::string>& words) {
        try {
            app_.parse(for_parser(words));
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? exit_done : exit_bad_input;
        }
        std::filesystem::path& out = arguments_.options.out;
        if (app_.got_subcommand("run")) {
            if (out.empty()) out = std::filesystem::path(file_).stem() += ".out";
            return compute([&] { return with_precision(load_case(file_)); });
        }
        if (app_.got_subcommand("pair")) {
            arguments_.preview = atoms_.size() <= 2 ? "curves" : "";
            arguments_.hint = "With --out DIR, all the results and a LAMMPS table are written there.";
            return compute([&] { return pair_case(atoms_, !out.empty()); });
        }
        if (app_.got_subcommand("integrate")) return compute([&] { return integral_case(integral_); });
        if (app_.got_subcommand("spectrum")) {
            arguments_.hint = "With --out DIR, the whole spectrum is written there.";
            return compute([&] { return spectrum_; });
        }
        if (app_.got_subcommand("fft")) return compute([&] { return with_precision(transform_); });
        if (app_.got_subcommand("example")) return example_command(name_);
        if (app_.got_subcommand("info")) return info_command(name_, style_);
        std::fputs(app_.help().c_str(), stderr);
        return exit_bad_input;
    }

private:
    void add_run() {
        CLI::App& run = *app_.add_subcommand("run", "Run a case file, by default into <case name>.out");
        run.add_option("case", file_, "The case, in TOML")->required();
        add_computing_flags(run, arguments_, style_);
        run.add_flag("--resume", arguments_.options.resume,
                     "Go on from the folder's latest checkpoint, if it has one");
        const auto set_walltime = [this](const std::string& text) {
            arguments_.options.max_walltime = io::duration_of(text, "--max-walltime");
        };
        run.add_option_function<std::string>("--max-walltime", set_walltime,
                                             "Stop at a checkpoint by this time, such as 2h or 01:30:00")
            ->type_name("TIME");
    }

    void add_shorthands() {
        CLI::App& pair = *app_.add_subcommand("pair", "The electron-gas potential of two atoms");
        pair.add_option("atoms", atoms_, "Such as Ar Kr, or Na+ Cl-; more than two give every pair of them")
            ->required()
            ->take_all();
        add_computing_flags(pair, arguments_, style_);

        CLI::App& integrate = *app_.add_subcommand("integrate", "Integrate a formula over a box");
        add_integral_flags(integrate, integral_);
        add_computing_flags(integrate, arguments_, style_);

        CLI::App& spectrum = *app_.add_subcommand("spectrum", "The spectrum and the peaks of a recording");
        add_spectrum_flags({spectrum, spectrum_.settings});
        add_computing_flags(spectrum, arguments_, style_);

        CLI::App& fft =
            *app_.add_subcommand("fft", "The Fourier transform of an array, as NumPy computes it");
        add_transform_flags({fft, transform_.settings});
        add_computing_flags(fft, arguments_, style_);
        fft.remove_option(fft.get_option("--out"));
        fft.get_option("--precision")->description("f64 or f32 (default: that of the file)");
        fft.get_option("--force")->description("Replace an output that is not a .npy file");
    }

    void add_others() {
        app_.add_subcommand("plot", "Draw a result as PNG pictures, or as a movie");

        CLI::App& example = *app_.add_subcommand("example", "List the built-in cases, or print one");
        example.add_option("name", name_, "The case to print");

        CLI::App& info =
            *app_.add_subcommand("info", "Show the version, devices and libraries, or a solver's keys");
        info.add_option("solver", name_, "The solver whose keys to list");
        info.add_flag("--json", style_.json, "Print one JSON object");
    }

    int compute(const std::function<Case()>& describe) const {
        return run_command(describe, arguments_, style_);
    }

    /// A transform follows its file unless it is told otherwise, so it must know whether it was.
    Case with_precision(Case description) const {
        const CLI::Option& precision = *app_.get_subcommands().front()->get_option("--precision");
        const Value* const solver = description.settings.find("solver");
        if (precision && solver && solver->is_text() && solver->text() == "fft")
            description.settings.set("precision", precision.as<std::string>());
        return description;
    }

    CLI::App app_{"Undula: wave and quantum physics on CPU and GPU", "undula"};
    Style style_;
    RunArguments arguments_;
    std::string file_;
    std::vector<std::string> atoms_;
    IntegralWords integral_;
    Case spectrum_{.settings = Value::Table{{"solver", "spectrum"}}};
    Case transform_{.settings = Value::Table{{"solver", "fft"}}};
    std::string name_;  ///< Of an example, or of a solver.
};

}  // namespace

int program(const std::vector<std::string>& words) {
    try {
        if (!words.empty() && words.front() == "plot") hand_over_to_python(words);
        const int status = CommandLine().obey(words);
        if (std::fflush(stdout) != 0) throw RunError("cannot write to standard output");
        return status;
    } catch (const InputError& error) {
        complain("error", error.what());
        return exit_bad_input;
    } catch (const std::exception& error) {
        complain("error", error.what());
        return exit_failed;
    }
}

}  // namespace undula::cli
