#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"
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
    double number(std::size_t column) const { return number_in(column, text(column)); }
    const std::string& text(std::size_t column) const { return cells_.at(layout_.places.at(column)); }
    /// Whether the cell is empty, or says so with a dash, "NA" or the like.
    bool is_blank(std::size_t column) const;
    std::size_t line() const { return line_; }
    /// Throws InputError "file:line: problem" for the current row, or the first before `next` is called.
    [[noreturn]] void fail(std::string_view problem) const { fail_at(line_, problem); }
    [[noreturn]] void fail_at_header(std::string_view problem) const {
        fail_at(layout_.header_line, problem);
    }
    [[noreturn]] void fail_at(std::size_t line, std::string_view problem) const {
        lines_.fail(line, problem);
    }
    [[noreturn]] void refuse_cell(std::size_t column, std::string_view problem) const;

    // The steps of all that, for a kind of table with rules of its own.

    /// What messages advise for a stray line, a value that is not finite, and a doubtful decimal mark.
    struct Cures {
        std::string_view line = comment_hint;
        std::string_view value;
        std::string_view mark = "add a 0 to decimals";
    };
    /// Gets the first lines, and the separator if the file declares it.
    using LayoutFinder =
        std::function<TableLayout(const TextLines&, const std::deque<TextLine>&, std::optional<char>)>;
    TableReader(const TextSource& source, LineRange range, Cures cures, const LayoutFinder& find);

    /// The lines that the layout was found from, as far as they are still to come.
    const std::deque<TextLine>& ahead() const { return ahead_; }
    /// Splits the next line that is neither empty nor a comment; false at the end.
    bool next_cells();
    const TextLine& current() const { return current_; }
    std::string_view cell(std::size_t place) const {
        return place < cells_.size() ? cells_[place] : std::string_view();
    }
    std::size_t last_comment() const { return last_comment_; }
    /// The number of empty lines right above the current one, unless that is the first row.
    std::size_t empty_lines_above() const { return line_ - line_above_ - 1; }
    [[noreturn]] void refuse_cell_count(bool has_extra) const;
    /// Refuses a total, as the cell at this place would say, and learns the decimal mark.
    void accept_row(std::size_t label_place);
    char decimal_mark() const { return layout_.decimal_mark; }
    /// As `number`, for a part of the cell.
    double number_in(std::size_t column, std::string_view digits) const;
    /// As in `TextLines`. It is empty while there are lines ahead, and never reaches past the range.
    std::string_view peek(std::size_t bytes);
    void skip(std::size_t bytes, std::size_t lines) { lines_.skip(bytes, lines); }
    std::size_t lines_read() const { return lines_.count(); }
    std::size_t bytes_read() const { return lines_.bytes_read(); }

private:
    std::optional<char> look_ahead();
    bool next_line();

    TextLines lines_;
    LineRange range_;
    Cures cures_;
    std::deque<TextLine> ahead_;
    TableLayout layout_;
    std::size_t line_ = 0;
    std::size_t line_above_ = 0;  ///< The last one before it that was not empty.
    std::size_t last_comment_ = 0;
    TextLine current_;
    Cells cells_;
};

}  // namespace undula::io
