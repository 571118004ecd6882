// One run, as a solver sees it: where it gets its device, and where it leaves what it finds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "core/host.hpp"
#include "device/placement.hpp"
#include "io/result_folder.hpp"
#include "undula/run.hpp"

namespace undula::io {

/// What a solver knows before it allocates anything.
struct Plan {
    std::string method;
    std::optional<Index> steps;
    Demand demand;
    double output_bytes = 0;  ///< Besides the frames.
    double frame_bytes = 0;
    std::vector<std::string> tables;
    std::vector<std::string> exports;          ///< The names of the files that `Job::export_file` will write.
    std::vector<std::filesystem::path> files;  ///< Those that the case reads, besides its fields.
    std::vector<FieldPointer> fields;          ///< The case's input; null ones are skipped.
    FieldPointer state;  ///< One of them that must not be zero everywhere, if there is one.
};

/// A size for the summary.
Value whole_bytes(double bytes);

class Job {
public:
    Job(const Case& description, const RunOptions& options, const std::string& solver);

    const Resources& resources() const { return options_->resources; }

    bool is_dry_run() const { return options_->dry_run; }
    bool may_replace_files() const { return options_->force; }
    bool writes_files() const { return !options_->out.empty(); }
    bool takes_frames() const { return writes_files() || options_->keep_frames; }

    /// The device to work on. Throws InputError if memory or disk fall short, of which a dry run only warns.
    Device admit(const Plan& plan);
    /// The same for an obstacle that only the solver knows of.
    void object(const std::string& obstacle);
    /// Opens the output folder, once all input has been found good.
    void begin(const FrameLayout& layout);

    bool has_begun() const { return has_begun_; }

    Value& summary() { return result_.summary; }
    void warn(const std::string& warning);
    /// For a solver whose input sets the precision.
    void set_precision(Precision precision);
    /// If f32 was asked for, warns with this reason.
    void insist_on_f64(const std::string& reason);
    void add_row(const std::string& table, const Row& row);
    /// For a solver that fills a table's columns itself. Rows may only be added.
    Table& table(const std::string& name) { return result_.tables[name]; }
    void add_frame(double t, const FrameSource& source) { add_frames({&t, 1}, source); }
    void add_frames(std::span<const double> times, const FrameSource& source);
    /// Puts a file for another program beside the results.
    void export_file(const std::string& name, std::string_view text);
    /// Returns whether to go on. If not, the solver writes its last state and returns.
    bool report(const Progress& progress);

    /// Writes the summary.
    Result finish();
    /// Writes what can still be written, and throws RunFailure, with the exception in hand nested in it.
    [[noreturn]] void fail(const std::string& reason);

private:
    void write_tables();
    void conclude(const char* status);

    const Case* description_;
    const RunOptions* options_;
    Result result_;
    Value::List warnings_;
    FrameLayout layout_;
    std::optional<ResultFolder> folder_;
    Stopwatch since_start_;
    Stopwatch since_tables_;
    double frame_bytes_ = 0;
    int threads_ = 1;
    bool has_begun_ = false;
    bool stopped_ = false;
};

}  // namespace undula::io
