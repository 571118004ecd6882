#include "io/result_folder.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <set>
#include <sstream>
#include <utility>

#include "core/text.hpp"
#include "io/json.hpp"
#include "io/text_file.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary_name = "summary.json";
constexpr const char* file_name = "result.h5";
/// HDF5 may leave a file unreadable if the disk fills while it writes, so writing stops this far short.
constexpr double disk_margin = 256 << 10;

double free_bytes(const fs::path& folder) {
    std::error_code error;
    const fs::space_info space = fs::space(folder, error);
    return error || space.capacity == 0 ? std::numeric_limits<double>::infinity()
                                        : static_cast<double>(space.available);
}

/// Makes the folder and locks it, where the file system has locks.
std::shared_ptr<void> claim(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    DIR* const directory = opendir(folder.c_str());
    if (!directory) {
        throw InputError(fmt::format("cannot write to {}: {}", folder.string(),
                                     error ? error.message() : std::generic_category().message(errno)));
    }
    std::shared_ptr<void> lock(directory, closedir);
    if (flock(dirfd(directory), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw InputError(
            fmt::format("another run is writing to {}; choose another folder with --out", folder.string()));
    }
    return lock;
}

/// The files of the result that the folder holds, as far as it can be read, and these.
std::set<fs::path> files_at_stake(const fs::path& folder, const std::vector<std::string>& outputs) {
    std::set<fs::path> files{folder / summary_name, folder / file_name};
    for (const std::string& name : outputs) files.insert(folder / name);
    try {
        const hdf5::File old = hdf5::File::open(folder / file_name);
        for (const std::string& path : complete_frames(old) ? old.datasets() : std::vector<std::string>()) {
            if (const std::size_t end = path.find('/');
                end != std::string::npos && path.substr(0, end) != VtkImage::group)
                files.insert(folder / (path.substr(0, end) + ".csv"));
        }
        std::istringstream exports(old.text_attribute("exports").value_or(""));
        for (std::string name; std::getline(exports, name, '/');) files.insert(folder / name);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is none, or it names no tables
    }
    return files;
}

ResultFile fresh_file(const fs::path& folder, const FrameLayout& layout, Precision precision) {
    try {
        for (const fs::path& file : files_at_stake(folder, {})) fs::remove(file);
        return {folder / file_name, layout, precision};
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("cannot write to {}: {}", folder.string(), error.what()));
    }
}

}  // namespace

std::string ResultFolder::obstacle(const fs::path& path, bool force, const Needs& needs) {
    const double bytes = needs.bytes;
    std::error_code error;
    fs::path existing = fs::absolute(path, error);
    while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
    if (!fs::is_directory(existing, error)) {
        return fmt::format("cannot write to {}: {} is a file, not a folder", path.string(),
                           existing.string());
    }
    if (access(existing.c_str(), W_OK) != 0) {
        return fmt::format("cannot write to {}: {} is read-only; choose another folder with --out",
                           path.string(), existing.string());
    }
    const std::set<fs::path> files = files_at_stake(path, needs.outputs);
    for (const auto& [input, label] : needs.inputs) {
        if (std::ranges::any_of(files,
                                [&](const fs::path& file) { return fs::equivalent(input, file, error); })) {
            return fmt::format(
                "{}: this run would replace the result that it starts from; choose another folder with --out",
                label);
        }
    }
    const bool has_file = fs::exists(path / file_name, error);
    if (!force && (has_file || fs::exists(path / summary_name, error))) {
        return fmt::format(
            "{} holds a result already; choose another folder with --out, or replace it with --force",
            path.string());
    }
    for (const fs::path& file : files) {
        if (!force && fs::exists(file, error))
            return fmt::format(
                "{} is in the way; choose another folder with --out, or replace it with --force",
                file.string());
    }
    const double room =
        free_bytes(existing) + (has_file ? static_cast<double>(fs::file_size(path / file_name, error)) : 0);
    if (bytes + disk_margin <= room) return {};
    return fmt::format(
        "the output needs {} of disk, but {} has {} free; write fewer frames or rows, or choose another "
        "folder with "
        "--out",
        describe_bytes(bytes + disk_margin), existing.string(), describe_bytes(room));
}

ResultFolder::ResultFolder(fs::path path, const Value& settings, const FrameLayout& layout,
                           Precision precision)
    : path_(std::move(path)),
      claim_(claim(path_)),
      frame_bytes_(frame_bytes(layout.grid, layout.fields, precision)),
      file_(fresh_file(path_, layout, precision)) {
    update_file(0, [&] { file_.set_attribute("case", case_to_json(settings)); });
}

void ResultFolder::update_file(double bytes, const std::function<void()>& write) {
    try {
        if (free_bytes(path_) < bytes + disk_margin) throw RunError("the disk is full");
        write();
        file_.flush();
    } catch (const RunError& error) {
        throw RunError(fmt::format("cannot write {}: {}", (path_ / file_name).string(), error.what()));
    }
}

void ResultFolder::write_tables(const std::map<std::string, Table>& tables, int threads) {
    for (const auto& [name, table] : tables) {
        if (table.columns.empty()) continue;
        if (!tables_.contains(name))
            tables_.emplace(name, WrittenTable{.csv = {path_ / (name + ".csv"), table}});
        WrittenTable& written = tables_.at(name);
        const std::size_t first = std::exchange(written.rows, table.columns.front().values.size());
        if (first == written.rows) continue;
        written.csv.write(table, first, threads);
        update_file(static_cast<double>((written.rows - first) * table.columns.size() * sizeof(double)),
                    [&] { file_.write_rows(name, table, first); });
    }
}

void ResultFolder::write_frames(std::span<const double> times, const FrameSource& source) {
    update_file(frame_bytes_ * static_cast<double>(times.size()), [&] { file_.write_frames(times, source); });
}

void ResultFolder::export_file(const std::string& name, std::string_view text) {
    exports_ += name + "/";
    update_file(static_cast<double>(text.size()), [&] { file_.set_attribute("exports", exports_); });
    write_file(path_ / name, text);
}

void ResultFolder::write_summary(const Value& summary) {
    write_file(path_ / summary_name, to_json(summary, 2) + "\n");
    update_file(0, [&] { file_.set_attribute("summary", to_json(summary)); });
}

}  // namespace undula::io
