// The part of a job that outlasts its process: checkpoints, and going on from them.
#include <fmt/core.h>

#include <utility>

#include "core/text.hpp"
#include "io/job.hpp"

namespace undula {

void keep(const io::Archive& archive, Column& column) {
    archive("name", column.name);
    archive("unit", column.unit);
    archive("values", column.values);
}

void keep(const io::Archive& archive, Table& table) {
    archive("columns", table.columns);
    for (const Column& column : table.columns)
        archive.require("columns", column.values.size() == table.columns.front().values.size());
    archive("quantity", table.quantity);
    archive("member", table.member);
}

}  // namespace undula

namespace undula::io {
namespace {

/// A run that has not asked for checkpoints leaves none at its end that is larger.
constexpr double largest_unasked_checkpoint = 0x1p31;

void keep_tables(const Archive& archive, std::map<std::string, Table>& tables) {
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const auto& [name, table] : tables) names.push_back(name);
    archive("names", names);
    for (const std::string& name : names) archive["tables"](name, tables[name]);
}

}  // namespace

void Job::note(const std::string& text) const {
    if (venue_.on_note) venue_.on_note(text);
}

void Job::look_back() {
    const std::filesystem::path& out = options_->out;
    takes_over_ = team().any(team().is_first() && holds_a_run(out));
    if (!takes_over_) return;
    if (team().is_first() && !is_dry_run()) claim_ = claim(out);
    Past past = io::look_back(out, *checkpoints_, *fingerprint_, team(), plan_.sequel);
    if (past.summary && !is_dry_run()) throw AlreadyDone(std::move(*past.summary));
    resumed_ = std::move(past.checkpoint);
    if (!past.warning.empty()) warn(past.warning);
}

std::optional<Archive> Job::resumed() const {
    return resumed_ ? std::optional((*resumed_)["solver"]) : std::nullopt;
}

void Job::open_folder() {
    const std::filesystem::path& out = options_->out;
    const ResultFolder::Contents contents{fingerprint_->identity(), layout_, resources().precision, needs_,
                                          description_->folder};
    if (!takes_over_) {
        claim_ = claim(out);
        // Another run may have come and gone since this one was admitted.
        if ((!options_->force || options_->resume) && holds_a_run(out))
            throw InputError(fmt::format(
                "another run has written to {} meanwhile; choose another folder with --out", out.string()));
        remove_run(out);
    } else if (resumed_) {
        const Archive saved = (*resumed_)["job"];
        since_start_ = Stopwatch(saved.get<double>("seconds") + since_start_.seconds());
        saved("progress", progress_);
        if (plan_.sequel == Sequel::appends) restore_output(saved, contents);
        note(fmt::format("going on from {}", progress_));
    } else if (plan_.sequel != Sequel::collects) {
        note(fmt::format("{} has no checkpoint, so the run starts again", out.string()));
    }
    if (!folder_) {
        remove_results(out);
        folder_.emplace(out, contents);
    }
    checkpoints_->tidy();

    const double room = free_bytes(out) - needs_.bytes;
    if (!resumed_ && plan_.checkpoint_bytes > 0 && 2 * plan_.checkpoint_bytes > room)
        warn(fmt::format(
            "Two checkpoints take {}, and the disk has {} to spare; a long run will fill it. Make room, "
            "or set output.checkpoint_every to \"never\".",
            describe_bytes(2 * plan_.checkpoint_bytes), describe_bytes(room)));
}

void Job::restore_output(const Archive& saved, const ResultFolder::Contents& contents) {
    const std::filesystem::path& out = options_->out;
    keep_tables(saved, result_.tables);
    if (std::error_code error; std::filesystem::exists(out / result_name, error))
        folder_.emplace(out, contents, saved["file"], result_.tables, device_.threads());
    for (const auto earlier = saved.get<Value>("summary"); const auto& [key, value] : earlier.table()) {
        if (!summary().find(key)) summary().set(key, value);
    }
    if (!folder_ && !layout_.fields.empty())
        warn("The folder had lost its result.h5, so the new one lacks any frame from before the checkpoint.");
}

void Job::checkpoint(const Keeper& keeper, Durability durability) {
    const Stopwatch stopwatch;
    write_tables();
    const Keeper all = [&](const Archive& archive) {
        keeper(archive["solver"]);
        const Archive own = archive["job"];
        own.put("version", std::string(version()));
        own.put("case", fingerprint_->identity().settings);
        own.put("inputs", fingerprint_->identity().inputs);
        own.put("progress", progress_);
        own("seconds", since_start_);
        if (plan_.sequel != Sequel::appends || !folder_) return;
        own("summary", summary());
        keep_tables(own, result_.tables);
        folder_->save(own["file"], durability);
    };
    checkpoints_->add(plan_.checkpoint_bytes, all, durability);
    timekeeper_.note_checkpoint(stopwatch.seconds());
}

bool Job::pause(const Progress& progress, const Keeper& keeper) {
    const bool is_asked = venue_.wants_checkpoint && venue_.wants_checkpoint();
    const bool is_wanted = report(progress);
    const bool goes_on = team().all(is_wanted && (plan_.checkpoint_bytes == 0 || timekeeper_.end_stretch()));
    stopped_ = !goes_on && progress.done < progress.total;
    progress_ = fmt::format("{} {}", progress.unit, progress.done);
    if (plan_.checkpoint_bytes == 0) return goes_on;
    const bool is_told = team().any(is_asked);
    const bool is_due = team().any(timekeeper_.is_due());
    if (progress.done < progress.total && (is_told || is_due || !goes_on)) {
        checkpoint(keeper);
        if (is_told || !goes_on) note(fmt::format("{} holds {}", checkpoints_->latest().string(), progress_));
    }
    return goes_on;
}

Bookmark Job::bookmark(const std::string& name, const Keeper& beside) {
    const std::optional<Archive> earlier = resumed();
    const auto placed = [name, beside](const Keeper& keeper) -> Keeper {
        return [=](const Archive& archive) {
            if (beside) beside(archive);
            keeper(archive[name]);
        };
    };
    return {.report = [=, this](const Progress& progress,
                                const Keeper& keeper) { return pause(progress, placed(keeper)); },
            .leave = [=, this](const Keeper& keeper) { leave_checkpoint(placed(keeper)); },
            .earlier = earlier && earlier->has(name) ? std::optional((*earlier)[name]) : std::nullopt};
}

void Job::leave_checkpoint(const Keeper& keeper) {
    const bool is_asked = timekeeper_.expects_checkpoints() || options_->resume || options_->max_walltime > 0;
    if (plan_.checkpoint_bytes == 0 || (!is_asked && plan_.checkpoint_bytes > largest_unasked_checkpoint))
        return;
    finish_frames();  // whose failure is the run's
    try {             // the results come first
        team().together([&] {
            const double spare =
                free_bytes(options_->out) - std::min(plan_.frame_bytes, plan_.checkpoint_bytes);
            if (spare < 1.1 * plan_.checkpoint_bytes + 4 * disk_margin)
                throw RunError("the disk is too full");
            checkpoint(keeper, is_asked ? Durability::synced : Durability::unsynced);
        });
    } catch (const RunError& error) {
        warn(fmt::format("There is no last checkpoint, so this run cannot be extended from its end: {}.",
                         error.what()));
    }
}

std::optional<Archive> Job::inheritance() {
    if (venue_.inheritance.empty()) return {};
    try {
        return Archive::open(venue_.inheritance, device_);
    } catch (const RunError& damage) {
        warn(fmt::format("{} is damaged ({}), so this run starts cold.", venue_.inheritance.string(),
                         damage.what()));
        return {};
    }
}

void Job::bequeath(const Keeper& keeper) const {
    if (!venue_.bequest.empty()) Archive::save(venue_.bequest, device_, keeper);
}

}  // namespace undula::io
