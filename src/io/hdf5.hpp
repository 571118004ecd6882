// The little of HDF5 that Undula uses, with every call checked. Failures throw RunError.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/ordered_file.hpp"

namespace undula::io::hdf5 {

using Extent = std::vector<Index>;

/// Complex numbers are the compound {r, i}, which h5py and xarray know.
enum class Type : std::uint8_t { f32, f64, c32, c64 };

/// An open file, group or dataset.
class Object {
public:
    void set_attribute(const std::string& name, const std::string& text) const;
    void set_attribute(const std::string& name, int number) const;
    void set_attribute(const std::string& name, std::span<const Index> numbers) const;
    void set_attribute(const std::string& name, std::span<const double> numbers) const;
    /// As text of a fixed length, for readers that know no other.
    void set_ascii_attribute(const std::string& name, const std::string& text) const;
    std::optional<std::string> text_attribute(const std::string& name) const;
    std::optional<int> integer_attribute(const std::string& name) const;

protected:
    friend class File;
    explicit Object(std::int64_t id);
    std::int64_t id() const { return *id_; }

private:
    std::shared_ptr<const std::int64_t> id_;
};

class Dataset : public Object {
public:
    Extent shape() const;
    /// Changes the first extent.
    void resize(Index length) const;

    /// Real datasets read with an imaginary part of zero, and store the real part.
    std::vector<std::complex<double>> read(const Extent& first, const Extent& count) const;
    void write(const Extent& first, const Extent& count, std::span<const std::complex<double>> values) const;
    /// For values that have the dataset's own type.
    void write_as_stored(const Extent& first, const Extent& count, const void* values) const;
    /// Adds to a dataset of one dimension.
    void append(std::span<const double> values) const;
    bool is_numeric() const;

    /// Makes this the coordinates of a named dimension, and gives `axis` of this such coordinates.
    void make_scale(const std::string& name) const;
    void attach(int axis, const Dataset& scale) const;

private:
    friend class File;
    using Object::Object;
};

class File : public Object {
public:
    static bool recognises(const std::filesystem::path& path);
    static File open(const std::filesystem::path& path);
    /// Fails if there is a file already.
    static File create(const std::filesystem::path& path);
    /// The file as it was when it gave `outline`. Unless it is to be written, the disk's stays as it is.
    static File reopen(const std::filesystem::path& path, const Outline& outline, bool for_writing);

    /// The paths of all datasets.
    std::vector<std::string> datasets() const;
    Dataset dataset(const std::string& path) const;
    /// With `chunk`, the first extent can grow. Groups on the path are made as needed.
    Dataset add_dataset(const std::string& path, Type type, const Extent& shape,
                        const Extent& chunk = {}) const;
    /// Makes it, if it is not there.
    Object group(const std::string& path) const;
    void add_link(const std::string& path, const std::string& target) const;
    /// After this, what was written survives the process being killed. Whatever is not flushed is dropped.
    void flush() const;
    /// After this, what was flushed survives a cut in the power.
    void sync() const { bytes_->sync(); }
    /// For a file that has been flushed.
    Outline outline() const { return bytes_->outline(); }

private:
    File(std::int64_t id, std::shared_ptr<OrderedFile> bytes) : Object(id), bytes_(std::move(bytes)) {}

    std::shared_ptr<OrderedFile> bytes_;  ///< Null if HDF5 reads the disk itself.
};

/// Keeps HDF5 from printing the errors that this thread throws. Opening a file does so too.
void silence();
/// Whether several threads may use this build of HDF5 at once.
bool is_thread_safe();
std::string library_version();

}  // namespace undula::io::hdf5
