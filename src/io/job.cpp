#include "io/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <exception>

#include "core/text.hpp"
#include "device/trace.hpp"

namespace undula::io {
namespace {

/// A dry run must be quick, so it reads no field larger than this.
constexpr Index largest_checked_field = Index{1} << 24;

std::string as_sentence(std::string clause) {
    if (clause.starts_with("the ") || clause.starts_with("cannot "))
        clause[0] = static_cast<char>(std::toupper(clause[0]));
    return clause + ".";
}

void check_values(const Field& field, bool may_vanish, Precision precision, int threads) {
    if (field.grid().size() > largest_checked_field) return;
    bool vanishes = true;
    for (const Slab& slab : slabs(field.grid().shape())) {
        const auto values = precision == Precision::f32 ? field.values<float>(slab, threads)
                                                        : field.values<double>(slab, threads);
        vanishes = vanishes && std::ranges::all_of(values, [](const auto& value) { return value == 0.0; });
    }
    if (vanishes && !may_vanish)
        throw InputError(field.label() + ": it has no mass on the grid; check that it lies in the box");
}

FolderNeeds needs_of(const Plan& plan, const Venue& venue) {
    FolderNeeds needs{
        .bytes = plan.output_bytes + plan.frame_bytes, .outputs = plan.exports, .parts = plan.parts};
    if (!venue.bequest.empty()) needs.outputs.push_back(venue.bequest.filename());
    for (const std::string& table : plan.tables) needs.outputs.push_back(table + ".csv");
    for (const std::filesystem::path& file : plan.files) needs.inputs.emplace_back(file, file.string());
    for (const FieldPointer& field : plan.fields) {
        if (field) needs.inputs.emplace_back(field->file(), field->label());
    }
    return needs;
}

Demand with_frames(const Plan& plan) {
    Demand demand = plan.demand;
    demand.footprint = [&plan](const Device& device) {
        Footprint needed = plan.demand.footprint(device);
        needed.host_bytes += plan.frame_bytes;
        return needed;
    };
    if (plan.frame_bytes > 0)
        demand.cure += fmt::format(", or send the {} of frames to a folder with --out",
                                   describe_bytes(plan.frame_bytes));
    return demand;
}

}  // namespace

Value whole_bytes(double bytes) {
    return bytes < 0x1p62 ? Value(std::llround(bytes)) : Value(bytes);
}

Job::Job(const Case& description, const RunOptions& options, const std::string& solver,
         std::span<const Key> keys, Venue venue)
    : description_(&description),
      options_(&options),
      keys_(keys),
      venue_(std::move(venue)),
      resources_(options.resources),
      timekeeper_(options.max_walltime) {
    if (options.resume && options.out.empty())
        throw InputError("a run resumes from its folder; name that with --out");
    resources_.threads = threads_of(resources_, team().seat());
    result_.summary =
        Value::Table{{"solver", solver}, {"version", version()}, {"format_version", format_version},
                     {"status", {}},     {"device", {}},         {"hardware", {}},
                     {"ranks", {}},      {"precision", {}},      {"seconds", {}},
                     {"warnings", {}}};
    set_precision(resources().precision);
}

bool Job::enlist(Index most, std::string_view because) {
    if (team().size() <= most) return true;
    const bool works = team().rank() < most;
    warn(fmt::format("Only {} of the {} ranks {} used, because {}.", most, team().size(),
                     most == 1 ? "is" : "are", because));
    venue_.team = team().first(static_cast<int>(most));
    resources_.threads = threads_of(options_->resources, team().seat());
    return works;
}

Device Job::admit(const Plan& plan) {
    plan_ = plan;
    if (plan.checkpoint_bytes > 0 &&
        !(timekeeper_.read_interval(*description_) && (writes_files() || is_dry_run())))
        plan_.checkpoint_bytes = 0;
    const auto [device, footprint, shortage, warning] =
        place(resources(), options_->keep_frames ? with_frames(plan) : plan.demand, team());
    device_ = device;
    if (!warning.empty()) warn(warning);
    needs_ = needs_of(plan, venue_);
    summary().set("device", device.gpu() ? "gpu" : "cpu");
    summary().set("hardware", device.description());
    summary().set("ranks", team().size());
    summary().set("plan",
                  Value::Table{{"method", plan.method},
                               {"steps", plan.steps ? Value(*plan.steps) : Value()},
                               {"host_bytes", whole_bytes(footprint.host_bytes)},
                               {"device_bytes", whole_bytes(footprint.device_bytes)},
                               {"output_bytes", whole_bytes(needs_.bytes)},
                               {"checkpoint_bytes",
                                plan_.checkpoint_bytes > 0 ? whole_bytes(plan_.checkpoint_bytes) : Value()}});

    const Leave leave =
        options_->resume ? Leave::to_resume : (options_->force ? Leave::to_replace : Leave::none);
    const bool writes = writes_files() && team().is_first();
    for (const std::string& obstacle :
         {shortage, writes ? obstacle_to_writing(options_->out, leave, needs_) : ""}) {
        if (!obstacle.empty()) object(obstacle);
    }
    if (writes_files() && (options_->resume || !is_dry_run())) {
        fingerprint_.emplace(*description_, keys_, plan.fields, resources().precision, device);
        checkpoints_.emplace(options_->out, device);
        if (options_->resume) look_back();
    }
    if (!is_dry_run()) return device;
    for (const FieldPointer& field : plan.fields) {
        if (field && team().is_first())
            check_values(*field, field != plan.state, resources().precision, device.threads());
    }
    return device;
}

void Job::object(const std::string& obstacle) {
    if (!options_->dry_run) throw InputError(obstacle);
    warn(as_sentence(obstacle));
}

void Job::begin(const FrameLayout& layout) {
    layout_ = layout;
    team().together([&] {
        if (writes_files() && team().is_first()) open_folder();
    });
    if (options_->keep_frames) result_.frames = no_frames(layout, resources().precision, plan_.frame_bytes);
    has_begun_ = true;
    timekeeper_.begin();
}

void Job::warn(const std::string& warning) {
    warnings_.emplace_back(warning);
    if (options_->on_warning) options_->on_warning(warning);
}

void Job::set_precision(Precision precision) {
    summary().set("precision", precision == Precision::f32 ? "f32" : "f64");
}

void Job::insist_on_f64(const std::string& reason) {
    if (resources().precision == Precision::f64) return;
    set_precision(Precision::f64);
    warn(reason + "; it runs in f64.");
}

void Job::add_row(const std::string& table, const Row& row) {
    const bool is_first = !result_.tables.contains(table);
    append(result_.tables[table], row);
    if (is_first) return write_tables();
    write_tables_if_due();
}

void Job::add_frames(std::span<const double> times, const FrameSource& source) {
    struct Request {
        std::size_t field = 0;
        Slab slab;  ///< An empty one is the last.
    };
    if (!team().is_first()) {
        for (Request next; (next = team().of_first(next)).slab.size() > 0;) source(next.field, next.slab);
        return;
    }
    const FrameSource leading = [&](std::size_t field, const Slab& slab) {
        team().of_first(Request{field, slab});
        return source(field, slab);
    };
    write_tables();
    if (folder_) folder_->write_frames(times, leading);
    append(result_.frames, layout_, times, leading);
    team().of_first(Request{});
}

/// On a CPU the writer would only take a core from the steps. Other ranks on the machine may need the card's
/// memory.
bool Job::try_frame_behind(double t, double bytes, const std::function<FrameSource()>& copy) {
    const bool is_alone = !team().is_shared() && team().seat().machine_sharers == 1;
    if (!folder_ || options_->keep_frames || !device_.gpu() || !is_alone || !hdf5::is_thread_safe())
        return false;
    finish_frames();
    write_tables_if_due();
    if (2 * bytes > available_bytes(device_)) return false;
    folder_->write_frame_behind(t, copy());
    return true;
}

void Job::finish_frames() {
    if (folder_) folder_->catch_up();
}

void Job::export_file(const std::string& name, std::string_view text) {
    if (folder_) folder_->export_file(name, text);
}

bool Job::report(const Progress& progress) {
    write_tables_if_due();
    // Time that runs out must not cut off work that the next command would begin again, for ever.
    const bool may_run_late = plan_.checkpoint_bytes > 0 || options_->resume;
    const bool goes_on = (!options_->on_progress || options_->on_progress(progress)) &&
                         (may_run_late || timekeeper_.end_stretch());
    stopped_ = !goes_on && progress.done < progress.total;
    return goes_on;
}

bool Job::agree(bool goes_on) {
    stopped_ = team().any(stopped_);
    return team().all(goes_on);
}

/// On a small grid, writing costs more than stepping.
void Job::write_tables_if_due() {
    if (since_tables_.seconds() > 1 && !(folder_ && folder_->is_busy())) write_tables();
}

void Job::write_tables() {
    const Trace trace("write tables");
    if (folder_) folder_->write_tables(result_.tables, device_.threads());
    since_tables_ = {};
}

void Job::conclude(const char* status) {
    summary().set("status", status);
    summary().set("seconds", since_start_.seconds());
    summary().set("warnings", warnings_);
}

Result Job::finish() {
    write_tables();
    conclude(stopped_ ? "stopped" : "done");
    if (folder_) folder_->write_summary(summary());
    if (folder_ && !stopped_ && discards_checkpoints_) checkpoints_->remove_all();
    return std::move(result_);
}

void Job::fail(const std::string& reason) {
    conclude("failed");
    summary().set("failure", reason);
    std::string message = reason;
    const auto attempt = [&](const auto& write) {
        try {
            write();
        } catch (const std::exception& also) {
            if (message.find(also.what()) == std::string::npos)
                message += std::string("; also, ") + also.what();
        }
    };
    attempt([&] { finish_frames(); });
    attempt([&] { write_tables(); });
    if (folder_) attempt([&] { folder_->write_summary(summary()); });
    std::throw_with_nested(RunFailure(message, std::move(result_)));
}

}  // namespace undula::io
