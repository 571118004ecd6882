// Arrays as NumPy lays them out, in memory or in a file.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "core/strided.hpp"

namespace undula {

struct NumberType {
    char kind = 'f';       ///< As in NumPy: b, i, u, f or c.
    int bytes = 8;         ///< Of each part, for a complex type.
    bool swapped = false;  ///< Whether the bytes are in the other order than this machine's.

    /// From NumPy's name, such as "<f8". Throws InputError if it is no type of number that we read.
    static NumberType named(std::string_view name);

    int value_bytes() const { return kind == 'c' ? 2 * bytes : bytes; }
};

/// Numbers of any type, in any order, that are read box by box. Copies share them.
class Array {
public:
    /// Gives the bytes from `offset` to `offset + span`, while the result lives. `is_whole` says that all of
    /// them will be read. Several threads may call it at once.
    using Fetch = std::function<std::shared_ptr<const std::byte>(Index offset, Index span, bool is_whole)>;

    /// The strides are in bytes.
    Array(NumberType type, Extents shape, Extents strides, Fetch fetch);
    /// In memory, which `first` keeps alive. Here strides may be negative.
    Array(NumberType type, Extents shape, Extents strides, std::shared_ptr<const std::byte> first);

    const NumberType& type() const { return type_; }
    const Extents& shape() const { return shape_; }
    const Extents& strides() const { return strides_; }
    bool is_complex() const { return type_.kind == 'c'; }
    /// Whether NumPy would transform it in single precision.
    bool is_single() const { return (type_.kind == 'f' || is_complex()) && type_.bytes <= 4; }

    /// Converts a box into `copy`, which has `parts` numbers to a value: 2 if it is complex, and otherwise 1.
    /// Several threads may call this at once.
    template <class Real>
    void read(const Region& box, Real* copy, int parts, int threads) const;
    /// All of a real array, with the last index fastest.
    std::vector<double> values() const;

private:
    NumberType type_;
    Extents shape_;
    Extents strides_;
    Fetch fetch_;
};

}  // namespace undula
