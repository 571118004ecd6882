#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table_layout.hpp"

namespace undula::io {

/// A table in a text file as people save or type it, row by row and in constant memory. From the first
/// row on, each line is a row, a comment or empty: none is passed over as a footer.
class TableReader {
public:
    /// Throws InputError if the file cannot be read, is binary, is ambiguous or holds no row of numbers.
    /// With `known` titles, the table is the one under a header that has them, and its rows may hold words
    /// and gaps.
    explicit TableReader(const TextSource& source, const std::vector<std::string>& known = {});

    /// One for each column, trimmed and unquoted; empty if there is no header. A title or a comment with
    /// one word for each column cannot be told from a header.
    const std::vector<std::string>& titles() const { return layout_.titles; }
    /// By title, in any letter case, ignoring a unit as in "x [m]", "x (m)", "x/m" or "x_m".
    /// Throws InputError if two columns match equally well.
    std::optional<std::size_t> column(std::string_view name) const;
    /// In lower case, from its title or a row of units; empty if neither has one.
    std::string unit(std::size_t column) const;
    std::size_t width() const { return layout_.places.size(); }
    /// Whether the first row or half of the first rows have a number there, so that a slip in the first
    /// row does not turn a column into text.
    bool is_numeric(std::size_t column) const { return layout_.numeric.at(column); }
    std::vector<std::size_t> numeric_columns() const;

    /// Moves to the next row, or to the first at the first call; false at the end.
    /// Throws InputError if the row has too few or too many cells.
    bool next();
    /// Finite, or throws InputError with the file, the line, the column and what was found.
    double number(std::size_t column) const;
    const std::string& text(std::size_t column) const { return cells_.at(layout_.places.at(column)); }
    /// Whether the cell is empty, or says so with a dash, "NA" or the like.
    bool is_blank(std::size_t column) const;
    std::size_t line() const { return line_; }
    [[noreturn]] void fail_at_header(std::string_view problem) const {
        lines_.fail(layout_.header_line, problem);
    }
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
