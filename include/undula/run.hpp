#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "undula/case.hpp"
#include "undula/error.hpp"
#include "undula/export.hpp"
#include "undula/resources.hpp"
#include "undula/value.hpp"

namespace undula {

struct Progress {
    std::int64_t done = 0;  ///< Steps so far, or whatever `unit` names.
    std::int64_t total = 0;
    double seconds = 0;  ///< Wall time that they took.
    std::string_view unit = "step";
};

struct RunOptions {
    Resources resources;
    std::filesystem::path out;  ///< The folder for the results; if empty, nothing is written.
    bool force = false;         ///< Replace a result that is already in `out`.
    bool dry_run = false;       ///< Check the case and report the plan, without computing.
    bool keep_frames = false;   ///< Return the frames in the result, which takes their size in memory.
    /// Go on from the latest checkpoint in `out`, if there is one. A run that is done gives just its summary.
    bool resume = false;
    /// Seconds by which the run has stopped, at a checkpoint; 0 for no limit.
    double max_walltime = 0;

    /// Called a few times a second. Returning false stops the run, which keeps its last state.
    std::function<bool(const Progress&)> on_progress;
    /// Called as each warning arises; the summary lists them too.
    std::function<void(const std::string&)> on_warning;
};

struct Column {
    std::string name;
    std::string unit;
    std::vector<double> values;
};

struct Table {
    std::vector<Column> columns;  ///< All of one length.
    /// If set, the columns after the first hold this one quantity, for each `member` of a numbered family.
    /// The result file then has them as one array.
    std::string quantity;
    std::string member;
};

/// Fields at a row of times.
struct Frames {
    struct Field {
        std::string name;
        std::string unit;
        std::vector<std::string> axes;  ///< The names of those that index it, from "t" on.
        /// In the run's precision, and indexed by its axes with the last fastest.
        std::variant<std::vector<float>, std::vector<double>, std::vector<std::complex<float>>,
                     std::vector<std::complex<double>>>
            values;
    };

    std::vector<Column> axes;  ///< The time, those of the grid, and any that only some fields have.
    std::vector<Field> fields;
};

struct Result {
    Value summary;  ///< As in summary.json.
    std::map<std::string, Table> tables;
    Frames frames;  ///< Empty without `keep_frames`.
};

/// A run that failed after it had begun. What it had found is here, and in its output folder.
class UNDULA_API RunFailure : public RunError {
public:
    RunFailure(const std::string& message, Result partial)
        : RunError(message), partial_(std::make_shared<Result>(std::move(partial))) {}

    const Result& partial() const { return *partial_; }

private:
    std::shared_ptr<const Result> partial_;
};

/// Runs a case of any solver. Throws InputError before any work, and RunFailure after.
UNDULA_API Result run(const Case& description, const RunOptions& options = {});

/// The library's version, such as "0.1.0".
UNDULA_API const char* version();

}  // namespace undula
