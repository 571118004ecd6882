#include "io/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

namespace undula::io {

TableReader::TableReader(const TextSource& source, const std::vector<std::string>& known) : lines_(source) {
    std::deque<TextLine> lines;
    std::optional<char> separator;
    for (std::size_t bytes = 0; lines.size() < look_ahead_lines && bytes < look_ahead_bytes;) {
        std::optional<TextLine> line = lines_.next();
        if (!line) break;
        if (is_empty_row(line->text)) continue;
        if (const auto declared = declared_separator(line->text); declared && lines.empty()) {
            separator = declared;
            continue;
        }
        bytes += line->text.size();
        lines.push_back(std::move(*line));
    }
    layout_ = known.empty() ? find_layout(lines_, lines, separator)
                            : find_titled_layout(lines_, lines, separator, known);
    line_ = layout_.first_row;
    for (; lines.front().number < line_; lines.pop_front()) {
        if (titles().empty() || lines.front().number <= layout_.header_line) continue;
        const SplitLine row(0, lines.front().text, layout_.separator);
        const bool has_every_unit = layout_.separator != blanks || row.cells.size() == width();
        if (!is_decoration(row.text) || !has_every_unit || !layout_.units.empty()) continue;
        for (const std::size_t place : layout_.places)
            layout_.units.push_back(unit_of("x [" + std::string(row[place])));
    }
    ahead_ = std::move(lines);
}

std::optional<std::size_t> TableReader::column(std::string_view name) const {
    for (const auto simplified : {lower_case, bare_title}) {
        const auto matches = [&](const std::string& title) { return simplified(title) == lower_case(name); };
        const auto count = std::ranges::count_if(titles(), matches);
        if (count > 1)
            lines_.fail(0, fmt::format("{} columns have the title \"{}\"; rename all but one", count, name));
        if (count == 1) return std::ranges::find_if(titles(), matches) - titles().begin();
    }
    return {};
}

std::string TableReader::unit(std::size_t column) const {
    const std::string own = titles().empty() ? "" : unit_of(titles()[column]);
    const bool is_below =
        !layout_.units.empty() && layout_.units[column].find_first_not_of("-=") != std::string::npos;
    return is_below ? layout_.units[column] : own;
}

std::vector<std::size_t> TableReader::numeric_columns() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < width(); ++column) {
        if (is_numeric(column)) columns.push_back(column);
    }
    return columns;
}

std::optional<TextLine> TableReader::next_line() {
    if (ahead_.empty()) return lines_.next();
    TextLine line = std::move(ahead_.front());
    ahead_.pop_front();
    return line;
}

bool TableReader::next() {
    while (const std::optional<TextLine> line = next_line()) {
        if (is_empty_row(line->text) || comment_in(line->text)) continue;
        line_ = line->number;
        std::optional<Cells> cells = split_cells(line->text, layout_.separator);
        if (!cells) fail(open_quote);
        cells_ = std::move(*cells);
        if (layout_.may_end_early && cells_.size() <= layout_.places.back())
            cells_.resize(layout_.places.back() + 1);
        check_cell_count(line->text);
        if (is_summary(cells_[layout_.has_row_labels ? 0 : layout_.places[0]])) {
            fail(fmt::format("\"{}\" looks like a summary of the other rows; {}", abridged(line->text),
                             comment_hint));
        }
        for (std::size_t n = 0; n < width() && layout_.decimal_mark == 0; ++n) {
            const std::string& cell = cells_[layout_.places[n]];
            if (comma_evidence(cell) != 0) layout_.decimal_mark = mark_in(cell);
        }
        return true;
    }
    return false;
}

void TableReader::check_cell_count(std::string_view text) const {
    bool has_extra = false;
    for (std::size_t place = layout_.has_row_labels; place < cells_.size(); ++place) {
        has_extra |= !cells_[place].empty() && !std::ranges::binary_search(layout_.places, place);
    }
    if (!has_extra && cells_.size() > layout_.places.back()) return;
    fail(fmt::format("\"{}\" has too {} cells for the {} column{} of the table; {}", abridged(text),
                     has_extra ? "many" : "few", width(), width() == 1 ? "" : "s",
                     !has_extra && layout_.separator == blanks && width() > 3
                         ? "between blanks, write - in an empty cell"
                         : comment_hint));
}

bool TableReader::is_blank(std::size_t column) const {
    constexpr auto blank =
        std::to_array<std::string_view>({"", "-", "\u2013", "\u2014", "na", "n/a", "nan", "none", "null"});
    return std::ranges::count(blank, lower_case(text(column))) > 0;
}

double TableReader::number(std::size_t column) const {
    const std::string& cell = cells_.at(layout_.places.at(column));
    const std::optional<double> value = parse_number(cell);
    if (cell.empty()) refuse_cell(column, "an empty cell where a number is needed");
    if (!value && resembles_number(cell))
        refuse_cell(column,
                    "not a number; write it as 1234.5 or 1.2e-3, with no unit or thousands separator");
    if (!value) refuse_cell(column, fmt::format("not a number; {}", comment_hint));
    if (!std::isfinite(*value)) refuse_cell(column, "not a finite number");

    const char usual_mark = layout_.separator == ';' ? ',' : '.';
    if (mark_in(cell) == 0 ||
        mark_in(cell) == (layout_.decimal_mark != 0 ? layout_.decimal_mark : usual_mark))
        return *value;
    if (layout_.decimal_mark == 0) {
        refuse_cell(column,
                    "whose mark could be for decimals or thousands; add a 0 to decimals, or remove a "
                    "thousands separator");
    }
    refuse_cell(
        column,
        fmt::format("but other numbers have a decimal {}; use one decimal mark and no thousands separator",
                    layout_.decimal_mark == ',' ? "comma" : "point"));
}

void TableReader::refuse_cell(std::size_t column, std::string_view problem) const {
    const std::string title = titles().empty() ? "" : fmt::format(" ({})", abridged(titles()[column]));
    fail(fmt::format("column {}{} has \"{}\", {}", column + 1, title,
                     abridged(cells_[layout_.places[column]]), problem));
}

void TableReader::fail(std::string_view problem) const {
    lines_.fail(line_, problem);
}

}  // namespace undula::io
