// The layout of result.h5, which docs/output.md describes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/frames.hpp"
#include "io/hdf5.hpp"
#include "io/table.hpp"
#include "io/vtk.hpp"

namespace undula::io {

/// Of result.h5, summary.json and the CSV files beside them.
inline constexpr int format_version = 1;

class ResultFile {
public:
    ResultFile(const std::filesystem::path& path, const FrameLayout& layout, Precision precision);
    /// Takes the file back to `outline`, at which it held `tables`, to go on writing it.
    ResultFile(const std::filesystem::path& path, FrameLayout layout, Precision precision,
               const Outline& outline, const std::map<std::string, Table>& tables);

    void set_attribute(const std::string& name, const std::string& text) const {
        file_.set_attribute(name, text);
    }
    /// Adds the rows from `first` on.
    void write_rows(const std::string& name, const Table& table, std::size_t first);
    void write_frames(std::span<const double> times, const FrameSource& source);
    void flush() const { file_.flush(); }
    const hdf5::File& file() const { return file_; }

private:
    std::vector<hdf5::Dataset> add_table(const std::string& name, const Table& table) const;
    void write_field(std::size_t field, Index frame, Index frames, const FrameSource& source);

    hdf5::File file_;
    FrameLayout layout_;
    Precision precision_;
    std::optional<hdf5::Dataset> times_;
    std::vector<hdf5::Dataset> fields_;
    std::map<std::size_t, hdf5::Dataset> squares_;  ///< Of some of the fields.
    std::optional<VtkImage> image_;
    std::map<std::string, std::vector<hdf5::Dataset>> tables_;
};

/// If `file` is a result of ours, how many frames it holds in full. Throws InputError if its format is newer.
std::optional<Index> complete_frames(const hdf5::File& file);

/// A checksum of the latest values in each dataset, by which a file is known again.
std::uint64_t witness_of(const hdf5::File& file);

}  // namespace undula::io
