// One run, as a solver sees it: where it gets its device, and where it leaves what it finds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "core/host.hpp"
#include "device/placement.hpp"
#include "io/result_folder.hpp"
#include "io/resume.hpp"
#include "io/timekeeper.hpp"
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
    FieldPointer state;           ///< One of them that must not be zero everywhere, if there is one.
    double checkpoint_bytes = 0;  ///< Roughly; 0 if it writes none.
    Sequel sequel = Sequel::rewrites;
    std::vector<std::string> parts;  ///< The folders of the runs that it `collects`.
};

/// A size for the summary.
Value whole_bytes(double bytes);

/// What the program, or a sweep, adds to a run's options.
struct Venue {
    Team team;
    /// Asked a few times a second: whether to write a checkpoint now, and go on.
    std::function<bool()> wants_checkpoint;
    /// Told of checkpoints that are written or read.
    std::function<void(const std::string&)> on_note;
    /// For a warm start: where an earlier run has left its state, and where this one leaves its own.
    std::filesystem::path inheritance;
    std::filesystem::path bequest;
};

/// Thrown by `Job::admit` if the folder holds this very run, and it is done.
struct AlreadyDone : std::exception {
    explicit AlreadyDone(Value stored) : summary(std::make_shared<Value>(std::move(stored))) {}

    std::shared_ptr<const Value> summary;
};

/// The calls that mention all ranks are collective. The first rank alone writes.
class Job {
public:
    Job(const Case& description, const RunOptions& options, const std::string& solver,
        std::span<const Key> keys = {}, Venue venue = {});

    const Resources& resources() const { return resources_; }

    bool is_dry_run() const { return options_->dry_run; }
    bool may_replace_files() const { return options_->force; }
    bool writes_files() const { return !options_->out.empty(); }
    bool keeps_frames() const { return options_->keep_frames; }
    bool takes_frames() const { return writes_files() || keeps_frames(); }

    const Team& team() const { return venue_.team; }
    /// Leaves the work to the first `most` ranks, and says whether this is one of them. If not, the solver
    /// returns. All ranks call it.
    bool enlist(Index most, std::string_view because);

    /// All ranks. The device to work on. Throws InputError if memory or disk fall short, of which a dry run
    /// only warns.
    Device admit(const Plan& plan);
    /// The same for an obstacle that only the solver knows of.
    void object(const std::string& obstacle);
    /// What the solver kept in the checkpoint that the run goes on from. It is known after `admit`.
    std::optional<Archive> resumed() const;
    /// All ranks. Opens the output folder, once all input has been found good. In a run that `appends`, the
    /// summary, the tables and the frames are then as they were at that checkpoint.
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
    /// All ranks. Their sources are called alike, and the first one's values are written.
    void add_frame(double t, const FrameSource& source) { add_frames({&t, 1}, source); }
    void add_frames(std::span<const double> times, const FrameSource& source);
    /// Writes a frame while the run goes on, or else says that it cannot. `copy` takes so many `bytes` of the
    /// device, and gives a source that owns what it reads, for another thread to call.
    bool try_frame_behind(double t, double bytes, const std::function<FrameSource()>& copy);
    /// Waits for such a frame, and frees its copy. Throws RunError if it could not be written.
    void finish_frames();
    /// Puts a file for another program beside the results.
    void export_file(const std::string& name, std::string_view text);
    /// Returns whether to go on. If not, the solver writes its last state and returns.
    bool report(const Progress& progress);
    /// All ranks. The same at a moment from which the run could go on, with what `keeper` saves of it. It is
    /// called if a checkpoint is due, or the run is to stop.
    bool pause(const Progress& progress, const Keeper& keeper);
    /// All ranks. Whether all of them go on, after work in which each has reported by itself.
    bool agree(bool goes_on);
    /// For a solver that knows by other means that it has ended early.
    void mark_stopped() { stopped_ = true; }
    bool is_stopped() const { return stopped_; }
    /// All ranks. A checkpoint at the end, from which a longer run can go on.
    void leave_checkpoint(const Keeper& keeper);
    /// For a run whose checkpoints are of no use once it is done.
    void discard_checkpoints() { discards_checkpoints_ = true; }
    /// These calls and `resumed()`, for work that the solver keeps under `name`, `beside` whatever else.
    Bookmark bookmark(const std::string& name, const Keeper& beside = {});

    /// All ranks. For a warm start: what an earlier run has left, if anything, and what this one leaves.
    std::optional<Archive> inheritance();
    void bequeath(const Keeper& keeper) const;

    /// Writes the summary.
    Result finish();
    /// Writes what can still be written, and throws RunFailure, with the exception in hand nested in it.
    [[noreturn]] void fail(const std::string& reason);

private:
    void look_back();
    void open_folder();
    void restore_output(const Archive& saved, const ResultFolder::Contents& contents);
    void checkpoint(const Keeper& keeper, Durability durability = Durability::synced);
    void note(const std::string& text) const;
    void write_tables();
    void write_tables_if_due();
    void conclude(const char* status);

    const Case* description_;
    const RunOptions* options_;
    std::span<const Key> keys_;
    Venue venue_;
    Resources resources_;
    Device device_{1};
    Plan plan_;  ///< Its `checkpoint_bytes` are 0 if none is to be written.
    Result result_;
    Value::List warnings_;
    FrameLayout layout_;
    FolderNeeds needs_;
    Claim claim_;
    std::optional<ResultFolder> folder_;
    std::optional<Fingerprint> fingerprint_;
    std::optional<Checkpoints> checkpoints_;
    std::optional<Archive> resumed_;
    Timekeeper timekeeper_;
    std::string progress_ = "the start";  ///< Such as "step 200".
    Stopwatch since_start_;
    Stopwatch since_tables_;
    bool takes_over_ = false;  ///< Whether the folder holds the run that this one resumes.
    bool discards_checkpoints_ = false;
    bool has_begun_ = false;
    bool stopped_ = false;
};

}  // namespace undula::io
