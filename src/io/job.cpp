#include "io/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <exception>

#include "core/text.hpp"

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

ResultFolder::Needs needs_of(const Plan& plan) {
    ResultFolder::Needs needs{
        .bytes = plan.output_bytes + plan.frame_bytes, .outputs = plan.exports, .inputs = {}};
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

Job::Job(const Case& description, const RunOptions& options, const std::string& solver)
    : description_(&description), options_(&options) {
    result_.summary =
        Value::Table{{"solver", solver}, {"version", version()}, {"format_version", format_version},
                     {"status", {}},     {"device", {}},         {"hardware", {}},
                     {"precision", {}},  {"seconds", {}},        {"warnings", {}}};
    set_precision(resources().precision);
}

Device Job::admit(const Plan& plan) {
    const auto [device, footprint, shortage] =
        place(resources(), options_->keep_frames ? with_frames(plan) : plan.demand);
    frame_bytes_ = plan.frame_bytes;
    threads_ = device.threads();
    summary().set("device", device.gpu() ? "gpu" : "cpu");
    summary().set("hardware", device.description());
    summary().set("plan", Value::Table{{"method", plan.method},
                                       {"steps", plan.steps ? Value(*plan.steps) : Value()},
                                       {"host_bytes", whole_bytes(footprint.host_bytes)},
                                       {"device_bytes", whole_bytes(footprint.device_bytes)},
                                       {"output_bytes", whole_bytes(plan.output_bytes + plan.frame_bytes)}});

    const std::filesystem::path& out = options_->out;
    for (const std::string& obstacle :
         {shortage, out.empty() ? "" : ResultFolder::obstacle(out, options_->force, needs_of(plan))}) {
        if (!obstacle.empty()) object(obstacle);
    }
    if (!options_->dry_run) return device;
    for (const FieldPointer& field : plan.fields) {
        if (field) check_values(*field, field != plan.state, resources().precision, device.threads());
    }
    return device;
}

void Job::object(const std::string& obstacle) {
    if (!options_->dry_run) throw InputError(obstacle);
    warn(as_sentence(obstacle));
}

void Job::begin(const FrameLayout& layout) {
    if (!options_->out.empty())
        folder_.emplace(options_->out, description_->settings, layout, resources().precision);
    if (options_->keep_frames) result_.frames = no_frames(layout, resources().precision, frame_bytes_);
    layout_ = layout;
    has_begun_ = true;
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
    if (is_first || since_tables_.seconds() > 1)
        write_tables();  // on a small grid, writing costs more than stepping
}

void Job::add_frames(std::span<const double> times, const FrameSource& source) {
    write_tables();
    if (folder_) folder_->write_frames(times, source);
    append(result_.frames, layout_, times, source);
}

void Job::export_file(const std::string& name, std::string_view text) {
    if (folder_) folder_->export_file(name, text);
}

bool Job::report(const Progress& progress) {
    if (since_tables_.seconds() > 1) write_tables();
    const bool goes_on = !options_->on_progress || options_->on_progress(progress);
    stopped_ = !goes_on && progress.done < progress.total;
    return goes_on;
}

void Job::write_tables() {
    if (folder_) folder_->write_tables(result_.tables, threads_);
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
    return std::move(result_);
}

void Job::fail(const std::string& reason) {
    conclude("failed");
    summary().set("failure", reason);
    if (!summary().find("error")) summary().set("error", reason);  // an integral has a number there
    std::string message = reason;
    const auto attempt = [&](const auto& write) {
        try {
            write();
        } catch (const RunError& also) {
            if (message.find(also.what()) == std::string::npos)
                message += std::string("; also, ") + also.what();
        }
    };
    attempt([&] { write_tables(); });
    if (folder_) attempt([&] { folder_->write_summary(summary()); });
    std::throw_with_nested(RunFailure(message, std::move(result_)));
}

}  // namespace undula::io
