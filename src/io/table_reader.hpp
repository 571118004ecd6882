#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/cells.hpp"
#include "io/text_lines.hpp"

namespace undula::io {

struct TableLayout {
    char separator = blanks;
    char decimal_mark = 0;  ///< 0 until a number shows it beyond doubt
    std::size_t header_line = 0;
    std::size_t first_row = 0;  ///< its line in the file
    /// For each column of the table, its place among the cells of a line.
    std::vector<std::size_t> places;
    bool has_row_labels = false;  ///< in the first cell, as pandas writes them
    std::vector<std::string> titles;
    std::vector<bool> numeric;
};

/// A table in a text file as people save or type it, row by row and in constant memory. From the first
/// row on, each line is a row, a comment or empty: none is passed over as a footer.
class TableReader {
public:
    /// The table must begin within this many lines that are not empty, and within this many bytes.
    static constexpr std::size_t look_ahead_lines = 1000;
    static constexpr std::size_t look_ahead_bytes = std::size_t{1} << 20;

    /// Throws InputError if the file cannot be read, is binary, is ambiguous or holds no row of numbers.
    explicit TableReader(const std::filesystem::path& file);

    /// One for each column, trimmed and unquoted; empty if there is no header. A title or a comment with
    /// one word for each column cannot be told from a header.
    const std::vector<std::string>& titles() const { return layout_.titles; }
    /// By title, in any letter case, ignoring a unit as in "x [m]", "x (m)", "x/m" or "x_m".
    /// Throws InputError if two columns match equally well.
    std::optional<std::size_t> column(std::string_view name) const;
    std::size_t width() const { return layout_.places.size(); }
    /// Whether the first row or half of the first rows have a number there, so that a slip in the first
    /// row does not turn a column into text.
    bool is_numeric(std::size_t column) const { return layout_.numeric.at(column); }

    /// Moves to the next row, or to the first at the first call; false at the end.
    /// Throws InputError if the row has too few or too many cells.
    bool next();
    /// Finite, or throws InputError with the file, the line, the column and what was found.
    double number(std::size_t column) const;
    /// Throws InputError "file:line: problem" for the current row, or the first before `next` is called.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::optional<TextLine> next_line();
    void check_cell_count(std::string_view text) const;
    [[noreturn]] void refuse_cell(std::size_t column, std::string_view problem) const;

    TextLines lines_;
    std::deque<TextLine> ahead_;
    TableLayout layout_;
    std::size_t line_ = 0;
    Cells cells_;
};

}  // namespace undula::io
