// The layout of result.h5, which docs/output.md describes.
#pragma once

#include <complex>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/hdf5.hpp"
#include "io/table.hpp"
#include "undula/resources.hpp"

namespace undula::io {

/// Of result.h5, summary.json and the CSV files beside them.
inline constexpr int format_version = 1;

struct FieldLayout {
    std::string name;
    std::string unit;
    bool complex = false;
};

/// The fields that make up each frame of a run.
struct FrameLayout {
    Grid grid;
    std::string length_unit;
    std::string time_unit;
    std::vector<FieldLayout> fields;
    std::array<const char*, 3> axes = axis_names;
    Index frames_per_chunk = 1;  ///< More, if frames are small and come many at a time.
};

/// The values of one of the layout's fields in a slab, frame after frame.
using FrameSource = std::function<std::vector<std::complex<double>>(std::size_t field, const Slab& slab)>;

double frame_bytes(const Grid& grid, const std::vector<FieldLayout>& fields, Precision precision);

class ResultFile {
public:
    ResultFile(const std::filesystem::path& path, const FrameLayout& layout, Precision precision);

    void set_attribute(const std::string& name, const std::string& text) const {
        file_.set_attribute(name, text);
    }
    /// Adds the rows from `first` on.
    void write_rows(const std::string& name, const Table& table, std::size_t first);
    void write_frames(std::span<const double> times, const FrameSource& source);
    void flush() const { file_.flush(); }

private:
    std::vector<hdf5::Dataset> add_table(const std::string& name, const Table& table) const;

    hdf5::File file_;
    Grid grid_;
    std::optional<hdf5::Dataset> times_;
    std::vector<hdf5::Dataset> fields_;
    std::map<std::string, std::vector<hdf5::Dataset>> tables_;
};

/// If `file` is a result of ours, how many frames it holds in full. Throws InputError if its format is newer.
std::optional<Index> complete_frames(const hdf5::File& file);

}  // namespace undula::io
