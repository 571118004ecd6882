#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/portable.hpp"

namespace undula::io {

/// A NumPy array on disk, mapped into memory: either memory order, either byte order, any numeric type.
class NpyArray {
public:
    static constexpr std::string_view magic = "\x93NUMPY";

    /// Throws InputError, without naming the file, if it is not such an array.
    explicit NpyArray(const std::filesystem::path& file);

    const std::vector<Index>& shape() const { return shape_; }
    std::complex<double> operator[](std::span<const Index> index) const;
    /// Gives back the memory that reading `count` places of the first axis took, if they lie together.
    void release(Index first, Index count) const;

private:
    /// Returns where the values begin.
    std::size_t read_header(std::string_view bytes);
    void read_type(std::string_view descriptor);
    double number_at(const char* bytes) const;

    std::shared_ptr<const char> mapping_;
    const char* values_ = nullptr;
    std::vector<Index> shape_;
    std::vector<Index> strides_;  ///< In bytes.
    char kind_ = 'f';
    int number_bytes_ = 8;  ///< Of each part, for a complex type.
    bool swap_ = false;
};

}  // namespace undula::io
