// Finds a table among the first lines of a text file, by its structure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/cells.hpp"
#include "io/text_lines.hpp"

namespace undula::io {

/// The table must begin within this many lines that are not empty, and within this many bytes.
inline constexpr std::size_t look_ahead_lines = 1000;
inline constexpr std::size_t look_ahead_bytes = std::size_t{1} << 20;

inline constexpr std::string_view open_quote =
    "a quote is not closed; a cell must end on the line where it starts";
inline constexpr std::string_view comment_hint = "if the line is not part of the table, start it with #";

/// The lines whose rows are read. The header may lie above them.
struct LineRange {
    std::size_t first = 0;
    std::size_t last = SIZE_MAX;
};

struct TableLayout {
    char separator = blanks;
    char decimal_mark = 0;  ///< 0 until a number shows it beyond doubt
    std::size_t header_line = 0;
    std::size_t first_row = 0;  ///< its line in the file
    /// For each column of the table, its place among the cells of a line.
    std::vector<std::size_t> places;
    bool has_row_labels = false;  ///< in the first cell, as pandas writes them
    std::vector<std::string> titles;
    std::vector<std::string> units;  ///< From a row of them under the header, if there is one.
    std::vector<bool> numeric;
    bool may_end_early = false;  ///< Whether a row may leave out its last cells.
};

/// Throws InputError if there is no table in `lines`, or more than one way to read it.
/// `declared` is the separator, if the file names it.
TableLayout find_layout(const TextLines& file, const std::deque<TextLine>& lines,
                        std::optional<char> declared);

/// The table under the first line that has one of the `known` titles, whatever its cells hold.
TableLayout find_titled_layout(const TextLines& file, const std::deque<TextLine>& lines,
                               std::optional<char> declared, const std::vector<std::string>& known);

/// Finds, from the first rows, which columns hold numbers and what marks their decimals.
void survey_columns(TableLayout& layout, std::span<const SplitLine> body);

}  // namespace undula::io
