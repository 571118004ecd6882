// Arrays of any rank and any order in memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace undula {

/// A number for each axis.
using Extents = std::vector<Index>;

/// The product of the extents from `first` up to `end`, or of all.
Index product(const Extents& shape, std::size_t first = 0, std::size_t end = SIZE_MAX);
/// Those of an array without gaps, whose last index runs fastest.
Extents dense_strides(const Extents& shape);
Index offset_of(const Extents& index, const Extents& strides);
Index last_offset(const Extents& shape, const Extents& strides);
/// The index of the element at `offset` in such an array.
Extents index_of(Index offset, const Extents& shape);
/// As NumPy prints it: "(3, 4)" or "(5,)".
std::string describe_shape(const Extents& shape);

/// A box of an array's elements, and the strides of a copy of them.
struct Region {
    Extents first;
    Extents shape;
    Extents strides;
};

/// Evenly spaced elements of two arrays: where they begin in each, and how far apart they lie.
struct Run {
    Index count = 1;
    Index from = 0;
    Index from_step = 1;
    Index to = 0;
    Index to_step = 1;
};

/// Covers two arrays of one shape with runs. If their orders differ, it goes by tiles that stay in cache.
void for_each_run(const Extents& shape, const Extents& from_strides, const Extents& to_strides, int threads,
                  const std::function<void(const Run&)>& visit);

/// The common case of `for_each_run`.
template <class T>
void copy_strided(const Extents& shape, const T* from, const Extents& from_strides, T* to,
                  const Extents& to_strides, int threads) {
    for_each_run(shape, from_strides, to_strides, threads, [=](const Run& run) {
        if (run.from_step == 1 && run.to_step == 1) {
            std::copy_n(from + run.from, run.count, to + run.to);
        } else {
            for (Index n = 0; n < run.count; ++n)
                to[run.to + n * run.to_step] = from[run.from + n * run.from_step];
        }
    });
}

}  // namespace undula
