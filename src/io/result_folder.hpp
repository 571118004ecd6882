#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/archive.hpp"
#include "io/identity.hpp"
#include "io/result_file.hpp"
#include "io/table.hpp"
#include "undula/run.hpp"

namespace undula::io {

/// Where a run of a sweep leaves its ground state for the next.
inline constexpr const char* warm_start_name = "warm_start.bin";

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

    /// Keeps other runs out of a folder while it lives.
    using Claim = std::shared_ptr<void>;
    /// Makes the folder. Throws InputError if nothing can be written there, or another run is.
    static Claim claim(const std::filesystem::path& path);
    /// Removes a result's files, and those of a sweep's runs.
    static void clear(const std::filesystem::path& path, bool with_checkpoints);
    /// A result's `case`, `inputs` and `summary`, as far as they can be read.
    static Value record_in(const std::filesystem::path& path);

    struct Contents {
        Identity identity;
        FrameLayout layout;
        Precision precision;
        std::vector<std::string> outputs;  ///< As in `Needs`.
    };
    /// In a folder that has been cleared. Throws InputError.
    ResultFolder(std::filesystem::path path, const Contents& contents);
    /// Takes the files back to what they were at `save`, when they held `tables`. Throws InputError, and
    /// changes nothing, if result.h5 is another file now.
    ResultFolder(std::filesystem::path path, const Contents& contents, const Archive& saved, const std::map<std::string, Table>& tables,
                 int threads);
    /// Whether a run has begun there.
    static bool holds_a_run(const std::filesystem::path& path);
    static bool has_file(const std::filesystem::path& path);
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
