#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/result_file.hpp"
#include "io/table.hpp"
#include "undula/run.hpp"

namespace undula::io {

/// The files of one run. Whatever a call has written survives a later failure or a kill.
class ResultFolder {
public:
    struct Needs {
        double bytes = 0;
        std::vector<std::string> outputs;  ///< The names of its tables' files and exports.
        /// The files that the run reads, each with the label of its key.
        std::vector<std::pair<std::filesystem::path, std::string>> inputs;
    };

    /// Why results cannot go to `path`, or nothing if they can. It changes nothing on disk.
    static std::string obstacle(const std::filesystem::path& path, bool force, const Needs& needs);

    /// Replaces any result in `path`. Throws InputError if nothing can be written there, or another run is.
    ResultFolder(std::filesystem::path path, const Value& settings, const FrameLayout& layout,
                 Precision precision);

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

    /// Runs `write` on result.h5, if the disk has room for `bytes` more.
    void update_file(double bytes, const std::function<void()>& write);

    std::filesystem::path path_;
    std::shared_ptr<void> claim_;  ///< Keeps other runs out of the folder.
    double frame_bytes_;
    ResultFile file_;
    std::map<std::string, WrittenTable> tables_;
    std::string exports_;  ///< Their names, each followed by a slash.
};

}  // namespace undula::io
