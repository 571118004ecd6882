#include "io/result_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "core/text.hpp"
#include "io/checkpoints.hpp"
#include "io/json.hpp"
#include "io/text_file.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary_name = "summary.json";
constexpr const char* file_name = "result.h5";
/// Writing stops this far short of a full disk, which leaves room for the summary.
constexpr double disk_margin = 256 << 10;

/// Over a network, a lock on a folder holds only on one machine, but one on a file holds on all.
bool is_being_written(const fs::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

std::string in_use(const fs::path& folder) {
    return fmt::format("another run is writing to {}; choose another folder with --out", folder.string());
}

Value json_attribute(const hdf5::File& file, const char* name) {
    return from_json(file.text_attribute(name).value_or(""));
}

/// The folders of a sweep's runs.
std::vector<fs::path> numbered_folders(const fs::path& folder) {
    std::vector<fs::path> found;
    if (!ResultFolder::record_in(folder).find("case.sweep")) return found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (name.size() >= 3 && name.find_first_not_of("0123456789") == std::string::npos &&
            entry.is_directory() && !entry.is_symlink())
            found.push_back(entry.path());
    }
    return found;
}

/// The files of the result that the folder holds, as far as it can be read, and these.
std::set<fs::path> files_at_stake(const fs::path& folder, const std::vector<std::string>& outputs) {
    std::set<fs::path> files{folder / summary_name, folder / file_name};
    for (const char* const name : Checkpoints::names) files.insert(folder / name);
    for (const std::string& name : outputs) files.insert(folder / name);
    try {
        const hdf5::File old = hdf5::File::open(folder / file_name);
        std::istringstream names(complete_frames(old) ? old.text_attribute("files").value_or("") : "");
        for (std::string name; std::getline(names, name, '/');) {
            if (fs::path(name).has_extension()) files.insert(folder / name);
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is none
    }
    return files;
}

ResultFile fresh_file(const fs::path& folder, const FrameLayout& layout, Precision precision) try {
    return {folder / file_name, layout, precision};
} catch (const RunError& error) {
    throw InputError(fmt::format("cannot write to {}: {}", folder.string(), error.what()));
}

ResultFile earlier_file(const fs::path& folder, const FrameLayout& layout, const Archive& saved,
                        const std::map<std::string, Table>& tables) {
    const fs::path path = folder / file_name;
    const auto outline = saved.get<Outline>("outline");
    try {
        if (witness_of(hdf5::File::reopen(path, outline, false)) != saved.get<std::uint64_t>("witness"))
            throw RunError("its values have changed");
    } catch (const RunError& error) {
        throw InputError(
            fmt::format("{} is not as its checkpoint left it ({}); put that file back, or move this one away "
                        "to go on without "
                        "its frames",
                        path.string(), error.what()));
    }
    fs::remove(folder / summary_name);
    return {path, layout, outline, tables};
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
    std::set<fs::path> replaced = files;
    double freed = 0;
    for (const fs::path& run : numbered_folders(path)) replaced.merge(files_at_stake(run, {}));
    for (const fs::path& file : replaced) {
        if (file.filename() == file_name && fs::exists(file, error))
            freed += static_cast<double>(fs::file_size(file, error));
    }
    for (const auto& [input, label] : needs.inputs) {
        if (std::ranges::any_of(replaced,
                                [&](const fs::path& file) { return fs::equivalent(input, file, error); })) {
            return fmt::format(
                "{}: this run would replace the result that it starts from; choose another folder with --out",
                label);
        }
    }
    if (is_being_written(path / file_name)) return in_use(path);
    const bool has_file = ResultFolder::has_file(path);
    if (!force && (has_file || fs::exists(path / summary_name, error))) {
        return fmt::format(
            "{} holds a result already; choose another folder with --out, replace it with --force, or go on "
            "with --resume",
            path.string());
    }
    for (const fs::path& file : files) {
        if (!force && fs::exists(file, error))
            return fmt::format(
                "{} is in the way; choose another folder with --out, or replace it with --force",
                file.string());
    }
    const double room = free_bytes(existing) + freed;
    if (bytes + disk_margin <= room) return {};
    return fmt::format(
        "the output needs {} of disk, but {} has {} free; write fewer frames or rows, or choose another "
        "folder with "
        "--out",
        describe_bytes(bytes + disk_margin), existing.string(), describe_bytes(room));
}

bool ResultFolder::has_file(const fs::path& path) {
    std::error_code error;
    return fs::exists(path / file_name, error);
}

bool ResultFolder::holds_a_run(const fs::path& path) {
    std::error_code error;
    if (std::ranges::any_of(Checkpoints::names,
                            [&](const char* name) { return fs::exists(path / name, error); }))
        return true;
    if (!has_file(path)) return false;
    try {
        return complete_frames(hdf5::File::open(path / file_name)).has_value();
    } catch (const RunError&) {  // a kill came before its first flush
        return true;
    }
}

/// Some file systems have no locks.
ResultFolder::Claim ResultFolder::claim(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    DIR* const directory = opendir(path.c_str());
    if (!directory) {
        throw InputError(fmt::format("cannot write to {}: {}", path.string(),
                                     error ? error.message() : std::generic_category().message(errno)));
    }
    Claim lock(directory, closedir);
    if ((flock(dirfd(directory), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        is_being_written(path / file_name))
        throw InputError(in_use(path));
    return lock;
}

/// The checkpoints go first, and the file that names the others last, so that a kill leaves no stray.
void ResultFolder::clear(const fs::path& path, bool with_checkpoints) try {
    std::set<fs::path> files = files_at_stake(path, {});
    for (const char* const name : Checkpoints::names) {
        files.erase(path / name);
        if (with_checkpoints) fs::remove(path / name);
    }
    for (const fs::path& run : with_checkpoints ? numbered_folders(path) : std::vector<fs::path>()) {
        const Claim lock = claim(run);
        clear(run, true);
        fs::remove(run / warm_start_name);
        if (fs::is_empty(run)) fs::remove(run);
    }
    files.erase(path / file_name);
    for (const fs::path& file : files) fs::remove(file);
    fs::remove(path / file_name);
} catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot write to {}: {}", path.string(), error.what()));
}

Value ResultFolder::record_in(const fs::path& path) {
    Value record = Value::Table{};
    try {
        const hdf5::File file = hdf5::File::open(path / file_name);
        if (const Value settings = json_attribute(file, "case"); settings.is_table()) {
            record.set("inputs", json_attribute(file, "inputs"));
            record.set("case", settings);
        }
    } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): a kill came before it was whole
    }
    if (std::ifstream in(path / summary_name); in)
        record.set("summary", from_json(std::string(std::istreambuf_iterator<char>(in), {})));
    return record;
}

ResultFolder::ResultFolder(fs::path path, const Contents& contents)
    : path_(std::move(path)),
      frame_bytes_(frame_bytes(contents.layout.grid, contents.layout.fields, contents.precision)),
      file_(fresh_file(path_, contents.layout, contents.precision)) {
    describe(contents);
}

ResultFolder::ResultFolder(fs::path path, const Contents& contents, const Archive& saved,
                           const std::map<std::string, Table>& tables, int threads)
    : path_(std::move(path)),
      frame_bytes_(frame_bytes(contents.layout.grid, contents.layout.fields, contents.precision)),
      file_(earlier_file(path_, contents.layout, saved, tables)) {
    describe(contents);
    for (const auto& [name, table] : tables) {
        if (table.columns.empty()) continue;
        WrittenTable written{.csv = {path_ / (name + ".csv"), table},
                             .rows = table.columns.front().values.size()};
        written.csv.write(table, 0, threads);
        tables_.emplace(name, std::move(written));
    }
}

void ResultFolder::describe(const Contents& contents) {
    std::string names;
    for (const std::string& name : contents.outputs) names += name + "/";
    update_file(0, [&] {
        file_.set_attribute("case", to_json(contents.identity.settings));
        file_.set_attribute("inputs", to_json(contents.identity.inputs));
        file_.set_attribute("files", names);
    });
}

void ResultFolder::save(const Archive& archive) const {
    archive.put("outline", file_.file().outline());
    archive.put("witness", witness_of(file_.file()));
}

void ResultFolder::update_file(double bytes, const std::function<void()>& write) {
    try {
        if (free_bytes(path_) < bytes + disk_margin) throw RunError("the disk is full");
        write();
        file_.flush();
    } catch (const RunError& error) {
        if (std::string_view(error.what()).starts_with("cannot write")) throw;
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
    write_file(path_ / name, text);
}

void ResultFolder::write_summary(const Value& summary) {
    const bool is_done = summary.at("status").text() == "done";
    const auto write_text = [&] { write_file(path_ / summary_name, to_json(summary, 2) + "\n"); };
    if (!is_done) write_text();  // which may be all that can be written
    update_file(0, [&] { file_.set_attribute("summary", to_json(summary)); });
    if (is_done) write_text();  // which a later run takes as proof that the rest is there
}

}  // namespace undula::io
