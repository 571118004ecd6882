#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/archive.hpp"
#include "io/folder.hpp"
#include "io/identity.hpp"
#include "io/result_file.hpp"
#include "io/table.hpp"
#include "undula/run.hpp"

namespace undula::io {

/// The files of one run. Whatever has been written survives a later failure or a kill.
class ResultFolder {
public:
    struct Contents {
        Identity identity;
        FrameLayout layout;
        Precision precision;
        FolderNeeds needs;
        std::filesystem::path case_folder;
    };
    /// In a folder that has no result. Throws InputError.
    ResultFolder(std::filesystem::path path, const Contents& contents);
    /// Takes the files back to what they were at `save`, when they held `tables`. Throws InputError, and
    /// changes nothing, if result.h5 is another file now.
    ResultFolder(std::filesystem::path path, const Contents& contents, const Archive& saved,
                 const std::map<std::string, Table>& tables, int threads);
    /// If it is to be synced, it waits until the disk has the frames so far.
    void save(const Archive& archive, Durability durability);

    /// Writes the rows that are new since the last call.
    void write_tables(const std::map<std::string, Table>& tables, int threads);
    void write_frames(std::span<const double> times, const FrameSource& source);
    /// Leaves that to another thread. The next call that needs result.h5 first catches up with it.
    void write_frame_behind(double t, FrameSource source);
    bool is_busy() const;
    /// Waits for such a frame, and throws what writing it has thrown.
    void catch_up();
    void export_file(const std::string& name, std::string_view text);
    void write_summary(const Value& summary);

private:
    struct WrittenTable {
        CsvFile csv;
        std::size_t rows = 0;
    };

    void describe(const Contents& contents);
    /// Runs `write` on result.h5, if the disk has room for `bytes` more.
    void update_file(double bytes, const std::function<void()>& write);

    std::filesystem::path path_;
    double frame_bytes_;
    ResultFile file_;
    std::map<std::string, WrittenTable> tables_;
    FrameSource behind_source_;
    std::future<void> behind_;  ///< Last, so that the thread ends before all that it uses.
};

}  // namespace undula::io
