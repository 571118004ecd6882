#include "io/result_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "device/trace.hpp"
#include "io/binary_file.hpp"
#include "io/json.hpp"
#include "io/text_file.hpp"

namespace undula::io {
namespace {

namespace fs = std::filesystem;

/// It has this name until it can be read.
constexpr const char* draft_name = "result.h5.draft";

std::string joined(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text += name + "/";
    return text;
}

ResultFile fresh_file(const fs::path& folder, const FrameLayout& layout, Precision precision) try {
    remove_file(folder / draft_name);
    return {folder / draft_name, layout, precision};
} catch (const RunError& error) {
    throw InputError(fmt::format("cannot write to {}: {}", folder.string(), error.what()));
}

/// A program that has the file open would not see it change, and would read nonsense. It keeps that file, and
/// the run gets a copy.
void part_from_readers(const fs::path& folder) {
    const fs::path path = folder / result_name;
    const fs::path draft = folder / draft_name;
    remove_file(draft);
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
    const bool has_reader = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    if (!has_reader) return;
    std::error_code error;
    if (fs::copy_file(path, draft, error)) {
        BinaryFile::update(draft).sync();
        fs::rename(draft, path, error);
    }
    if (!error) return;
    remove_file(draft);
    throw InputError(fmt::format("a program has {} open, and no copy can be made ({}); close it there",
                                 path.string(), error.message()));
}

ResultFile earlier_file(const fs::path& folder, const ResultFolder::Contents& contents, const Archive& saved,
                        const std::map<std::string, Table>& tables) {
    const fs::path path = folder / result_name;
    const auto outline = saved.get<Outline>("outline");
    try {
        if (witness_of(hdf5::File::reopen(path, outline, false)) != saved.get<std::uint64_t>("witness"))
            throw RunError("its values have changed");
    } catch (const RunError& error) {
        throw InputError(
            fmt::format("{} is not as its checkpoint left it ({}); put that file back, or move this one away "
                        "to go on without its frames",
                        path.string(), error.what()));
    }
    part_from_readers(folder);
    remove_pictures(folder);
    remove_file(folder / summary_name);
    return {path, contents.layout, contents.precision, outline, tables};
}

}  // namespace

ResultFolder::ResultFolder(fs::path path, const Contents& contents)
    : path_(std::move(path)),
      frame_bytes_(frame_bytes(contents.layout.grid, contents.layout.fields, contents.precision)),
      file_(fresh_file(path_, contents.layout, contents.precision)) {
    describe(contents);
    std::error_code error;
    fs::rename(path_ / draft_name, path_ / result_name, error);
    if (error) throw InputError(fmt::format("cannot write to {}: {}", path_.string(), error.message()));
}

ResultFolder::ResultFolder(fs::path path, const Contents& contents, const Archive& saved,
                           const std::map<std::string, Table>& tables, int threads)
    : path_(std::move(path)),
      frame_bytes_(frame_bytes(contents.layout.grid, contents.layout.fields, contents.precision)),
      file_(earlier_file(path_, contents, saved, tables)) {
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
    std::error_code error;
    const fs::path case_folder = fs::relative(contents.case_folder / ".", path_, error);
    update_file(0, [&] {
        file_.set_attribute("case_folder", case_folder.string());
        file_.set_attribute("case", to_json(contents.identity.settings));
        file_.set_attribute("inputs", to_json(contents.identity.inputs));
        file_.set_attribute("files", joined(contents.needs.outputs));
        if (!contents.needs.parts.empty()) file_.set_attribute("parts", joined(contents.needs.parts));
    });
}

void ResultFolder::save(const Archive& archive, Durability durability) {
    catch_up();
    if (durability == Durability::synced) file_.file().sync();
    archive.put("outline", file_.file().outline());
    archive.put("witness", witness_of(file_.file()));
}

void ResultFolder::update_file(double bytes, const std::function<void()>& write) {
    try {
        if (free_bytes(path_) < bytes + disk_margin) throw RunError("the disk is full");
        write();
        file_.flush();
    } catch (const RunError& error) {
        throw RunError(fmt::format("cannot write {}: {}", (path_ / result_name).string(), error.what()));
    }
}

void ResultFolder::write_tables(const std::map<std::string, Table>& tables, int threads) {
    catch_up();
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
    catch_up();
    update_file(frame_bytes_ * static_cast<double>(times.size()), [&] { file_.write_frames(times, source); });
}

void ResultFolder::write_frame_behind(double t, FrameSource source) {
    catch_up();
    behind_source_ = std::move(source);
    behind_ = std::async(std::launch::async, [this, t] {
        hdf5::silence();
        update_file(frame_bytes_, [&] { file_.write_frames({&t, 1}, behind_source_); });
    });
}

bool ResultFolder::is_busy() const {
    return behind_.valid() && behind_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void ResultFolder::catch_up() {
    if (!behind_.valid()) return;
    const Trace trace("write frame");
    behind_.wait();
    behind_source_ = nullptr;
    behind_.get();
}

void ResultFolder::export_file(const std::string& name, std::string_view text) {
    write_file(path_ / name, text);
}

void ResultFolder::write_summary(const Value& summary) {
    catch_up();
    const bool is_done = summary.at("status").text() == "done";
    const auto write_text = [&] { write_file(path_ / summary_name, to_json(summary, 2) + "\n"); };
    if (!is_done) write_text();  // which may be all that can be written
    update_file(0, [&] { file_.set_attribute("summary", to_json(summary)); });
    if (is_done) write_text();  // which a later run takes as proof that the rest is there
}

}  // namespace undula::io
