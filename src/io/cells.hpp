// What one line or one cell of a text table means by itself.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace undula::io {

using Cells = std::vector<std::string>;

/// The separator that stands for runs of spaces and tabs.
constexpr char blanks = ' ';

/// Whether the line has only blanks, separators and quotes.
bool is_empty_row(std::string_view line);
/// What follows #, % or // if the line is a comment. A spreadsheet's #N/A or #DIV/0! is none.
std::optional<std::string_view> comment_in(std::string_view line);
/// The separator that a line such as Excel's "sep=;" declares.
std::optional<char> declared_separator(std::string_view line);
/// The separator that the numbers of this line speak for; nothing if it has none.
std::optional<char> likely_separator(std::string_view line);

/// Trimmed, unquoted and without a trailing comment. Nothing if a quote is left open.
std::optional<Cells> split_cells(std::string_view line, char separator);
/// The same into `cells`, whose memory serves again. False if a quote is left open.
bool split_cells(std::string_view line, char separator, Cells& cells);

/// With a decimal point or comma. It may be nan or infinite.
std::optional<double> parse_number(std::string_view cell);
/// Whether a digit comes first, after any blanks, quotes, sign and decimal mark.
bool starts_like_number(std::string_view text);
/// Whether the cell is a number or was probably meant as one: "1.2.3", "O.5", "5 km" or "N/A".
bool resembles_number(std::string_view cell);
/// '.' or ',' if the cell has one, and otherwise 0.
char mark_in(std::string_view cell);
/// 1 if the cell shows that decimals take a comma, -1 if a point, and 0 if it leaves doubt, as "1,234" does.
int comma_evidence(std::string_view cell);

/// A line split with a separator on trial. It refers to the text of the line.
struct SplitLine {
    SplitLine(std::size_t line_number, std::string_view whole_text, char separator);

    /// Empty beyond the end of the line.
    std::string_view operator[](std::size_t place) const;
    bool has_shape_of(const SplitLine& other) const;
    bool has_only_numbers() const { return numbers == filled.size(); }

    std::size_t line;
    bool is_comment;
    std::string_view text;  ///< without the marker of a comment
    Cells cells;
    std::vector<std::size_t> filled;  ///< the places of the cells that are not empty
    std::size_t numbers = 0;          ///< none in a comment
};

}  // namespace undula::io
