// The fast way through a table: lines of finite numbers and stamps. At any other line it stops, and leaves
// the judgement to the reader, so both ways give the same numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/stamp.hpp"

namespace undula::io {

struct PlainFormat {
    static constexpr int ignored = -1;
    static constexpr int no_number = -2;
    static constexpr int stamp = -3;

    char separator = ',';
    char decimal_mark = '.';  ///< 0 if numbers must be whole. The separator is one only in quotes.
    /// For each place in a line, where its number goes in a row, or one of the above.
    std::vector<int> slots;
    std::size_t width = 0;  ///< The numbers in a row.
};

struct PlainRows {
    std::size_t count = 0;  ///< Each row was a line.
    std::size_t bytes = 0;
    std::string start;            ///< The first line, or a few short ones.
    std::size_t first_line = 0;   ///< For the caller to fill in.
    std::vector<double> numbers;  ///< Row after row. It may be longer than they are.
    std::vector<Stamp> stamps;    ///< The same.
};

/// Reads from the start of `text`, as far as its lines are plain and ended.
void read_plain(std::string_view text, const PlainFormat& format, PlainRows& rows);

}  // namespace undula::io
