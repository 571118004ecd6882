// NumPy's .npy files, box by box.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>

#include "core/array.hpp"
#include "io/binary_file.hpp"

namespace undula::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Throws InputError, without naming the file, if it is not an array of numbers. Reading boxes that lie
/// together in the file leaves no memory taken.
Array open_npy(const std::filesystem::path& path);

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
