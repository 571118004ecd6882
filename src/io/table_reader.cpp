#include "io/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "io/titles.hpp"

namespace undula::io {

namespace {

/// From the first row of them between the header and the table.
Cells units_under_header(const TableLayout& layout, const std::deque<TextLine>& lines) {
    Cells units;
    for (const TextLine& line : lines) {
        if (layout.titles.empty() || line.number >= layout.first_row || !units.empty()) break;
        const SplitLine row(0, line.text, layout.separator);
        const bool has_every_unit = layout.separator != blanks || row.cells.size() == layout.places.size();
        if (line.number <= layout.header_line || !is_decoration(row.text) || !has_every_unit) continue;
        for (const std::size_t place : layout.places)
            units.push_back(unit_of("x [" + std::string(row[place])));
    }
    return units;
}

}  // namespace

TableReader::TableReader(const TextSource& source, const std::vector<std::string>& known)
    : TableReader(source, {}, {},
                  [&](const TextLines& file, const auto& lines, std::optional<char> declared) {
                      TableLayout layout = known.empty() ? find_layout(file, lines, declared)
                                                         : find_titled_layout(file, lines, declared, known);
                      layout.units = units_under_header(layout, lines);
                      return layout;
                  }) {}

TableReader::TableReader(const TextSource& source, LineRange range, Cures cures, const LayoutFinder& find)
    : lines_(source), range_(range), cures_(cures) {
    const std::optional<char> declared = look_ahead();
    layout_ = find(lines_, ahead_, declared);
    line_ = layout_.first_row;
    while (ahead_.front().number < line_) ahead_.pop_front();
}

/// Returns the separator, if the file declares it. Of the lines before the range, only words are kept.
std::optional<char> TableReader::look_ahead() {
    std::optional<char> separator;
    for (std::size_t count = 0, bytes = 0; count < look_ahead_lines && bytes < look_ahead_bytes;) {
        if (!lines_.next(current_) || current_.number > range_.last) break;
        if (is_empty_row(current_.text)) continue;
        if (const auto declared = declared_separator(current_.text); declared && ahead_.empty()) {
            separator = declared;
        } else if (current_.number >= range_.first) {
            ++count;
            bytes += ahead_.emplace_back(current_).text.size();
        } else if (!starts_like_number(current_.text) && ahead_.size() < look_ahead_lines) {
            ahead_.push_back(current_);
        }
    }
    return separator;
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

bool TableReader::next_line() {
    if (ahead_.empty()) return lines_.next(current_) && current_.number <= range_.last;
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    return true;
}

std::string_view TableReader::peek(std::size_t bytes) {
    if (!ahead_.empty() || lines_.count() >= range_.last) return {};
    bytes = std::min(bytes, range_.last - lines_.count());  // a line takes at least one
    return lines_.peek(bytes).substr(0, bytes);
}

bool TableReader::next_cells() {
    line_above_ = ahead_.empty() ? lines_.count() : line_;
    while (next_line()) {
        if (is_empty_row(current_.text)) continue;
        if (comment_in(current_.text)) {
            line_above_ = last_comment_ = current_.number;
            continue;
        }
        line_ = current_.number;
        if (!split_cells(current_.text, layout_.separator, cells_)) fail(open_quote);
        if (layout_.may_end_early && cells_.size() <= layout_.places.back())
            cells_.resize(layout_.places.back() + 1);
        return true;
    }
    return false;
}

void TableReader::accept_row(std::size_t label_place) {
    if (is_summary(cells_[label_place]))
        fail(fmt::format("\"{}\" looks like a summary of the other rows; {}", abridged(current_.text),
                         cures_.line));
    for (std::size_t n = 0; n < width() && layout_.decimal_mark == 0; ++n) {
        if (comma_evidence(text(n)) != 0) layout_.decimal_mark = mark_in(text(n));
    }
}

bool TableReader::next() {
    if (!next_cells()) return false;
    bool has_extra = false;
    for (std::size_t place = layout_.has_row_labels; place < cells_.size(); ++place)
        has_extra |= !cells_[place].empty() && !std::ranges::binary_search(layout_.places, place);
    if (has_extra || cells_.size() <= layout_.places.back()) refuse_cell_count(has_extra);
    accept_row(layout_.has_row_labels ? 0 : layout_.places[0]);
    return true;
}

void TableReader::refuse_cell_count(bool has_extra) const {
    fail(fmt::format("\"{}\" has too {} cells for the {} column{} of the table; {}", abridged(current_.text),
                     has_extra ? "many" : "few", width(), width() == 1 ? "" : "s",
                     !has_extra && layout_.separator == blanks && width() > 3
                         ? "between blanks, write - in an empty cell"
                         : cures_.line));
}

bool TableReader::is_blank(std::size_t column) const {
    constexpr auto blank =
        std::to_array<std::string_view>({"", "-", "\u2013", "\u2014", "na", "n/a", "nan", "none", "null"});
    return std::ranges::count(blank, lower_case(text(column))) > 0;
}

double TableReader::number_in(std::size_t column, std::string_view digits) const {
    const std::optional<double> value = parse_number(digits);
    if (digits.empty()) refuse_cell(column, "an empty cell where a number is needed");
    if (!value && resembles_number(digits))
        refuse_cell(column,
                    "not a number; write it as 1234.5 or 1.2e-3, with no unit or thousands separator");
    if (!value) refuse_cell(column, fmt::format("not a number; {}", cures_.line));
    if (!std::isfinite(*value)) refuse_cell(column, fmt::format("not a finite number{}", cures_.value));

    const char usual_mark = layout_.separator == ';' ? ',' : '.';
    const char mark = mark_in(digits);
    if (mark == 0 || mark == (layout_.decimal_mark != 0 ? layout_.decimal_mark : usual_mark)) return *value;
    if (layout_.decimal_mark == 0)
        refuse_cell(
            column,
            fmt::format("whose mark could be for decimals or thousands; {}, or remove a thousands separator",
                        cures_.mark));
    refuse_cell(
        column,
        fmt::format("but other numbers have a decimal {}; use one decimal mark and no thousands separator",
                    layout_.decimal_mark == ',' ? "comma" : "point"));
}

void TableReader::refuse_cell(std::size_t column, std::string_view problem) const {
    const std::string title =
        titles().empty() || titles()[column].empty() ? "" : fmt::format(" ({})", abridged(titles()[column]));
    fail(fmt::format("column {}{} has \"{}\", {}", column + 1, title,
                     abridged(cells_[layout_.places[column]]), problem));
}

}  // namespace undula::io
