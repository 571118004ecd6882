#pragma once

#include <filesystem>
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

/// The files of one run. Whatever a call has written survives a later failure or a kill.
class ResultFolder {
public:
    struct Contents {
        Identity identity;
        FrameLayout layout;
        Precision precision;
        FolderNeeds needs;
    };
    /// In a folder that has no result. Throws InputError.
    ResultFolder(std::filesystem::path path, const Contents& contents);
    /// Takes the files back to what they were at `save`, when they held `tables`. Throws InputError, and
    /// changes nothing, if result.h5 is another file now.
    ResultFolder(std::filesystem::path path, const Contents& contents, const Archive& saved,
                 const std::map<std::string, Table>& tables, int threads);
    /// Waits until the disk has the frames so far.
    void save(const Archive& archive) const;

    /// Writes the rows that are new since the last call.
    void write_tables(const std::map<std::string, Table>& tables, int threads);
    void write_frames(std::span<const double> times, const FrameSource& source);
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
};

}  // namespace undula::io
