// NumPy's .npy files, box by box.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/strided.hpp"
#include "io/binary_file.hpp"

namespace undula::io {

/// An array on disk: either memory order, either byte order, any numeric type.
class NpyArray {
public:
    static constexpr std::string_view magic = "\x93NUMPY";

    /// Throws InputError, without naming the file, if it is not such an array.
    explicit NpyArray(const std::filesystem::path& file);

    const Extents& shape() const { return shape_; }
    const Extents& strides() const { return strides_; }
    bool is_complex() const { return kind_ == 'c'; }
    /// Whether NumPy would transform it in single precision.
    bool is_single() const { return (kind_ == 'f' || kind_ == 'c') && number_bytes_ <= 4; }

    /// Converts a box into `copy`, which has `parts` numbers to a value: 2 if it is complex, and otherwise 1.
    /// Several threads may call this at once. Boxes that lie together in the file leave no memory taken.
    template <class Real>
    void read(const Region& box, Real* copy, int parts, int threads) const;

private:
    void read_header();
    void read_type(std::string_view descriptor);

    BinaryFile file_;
    Index start_ = 0;  ///< Of the values.
    Extents shape_;
    Extents strides_;  ///< In bytes.
    char kind_ = 'f';
    int number_bytes_ = 8;  ///< Of each part, for a complex type.
    bool swap_ = false;
    mutable std::once_flag mapped_;
    mutable std::shared_ptr<std::byte> mapping_;
};

/// Writes an array of `Real` values or complex ones. The file appears whole, at `commit`, or not at all.
template <class Real>
class NpyWriter {
public:
    /// Throws RunError if the file cannot be made, or the disk has no room for it.
    NpyWriter(const std::filesystem::path& file, const Extents& shape, bool complex);

    void write(const Region& box, const Real* copy, int threads) const;
    void commit() const;

private:
    std::filesystem::path file_;
    std::shared_ptr<const std::filesystem::path> draft_;  ///< Removes the draft, if it is still there.
    Extents strides_;
    Index parts_;
    std::shared_ptr<std::byte> mapping_;
    Real* values_ = nullptr;
};

}  // namespace undula::io
