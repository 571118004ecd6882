#include "io/recording_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/quantity.hpp"
#include "io/recording_header.hpp"
#include "io/stamp.hpp"

namespace undula::io {
namespace {

using Rows = std::span<const SplitLine>;

/// The file as one separator shows it.
struct RecordingSurvey {
    RecordingLayout layout;
    std::vector<SplitLine> rows;
    std::optional<SplitLine> header;
};

/// A titled channel belongs to the table even if most of the first rows lack it, so that the gap is seen.
void add_patchy_columns(Body& body, const SplitLine& header, RecordingLayout& layout) {
    for (const std::size_t place : header.filled) {
        if (std::ranges::binary_search(body.places, place)) continue;
        const auto numbers = std::ranges::count_if(
            body.rows, [&](const SplitLine& row) { return is_measurement(row[place]); });
        if (numbers >= std::clamp<std::ptrdiff_t>(std::ssize(body.rows) / 4, 2, 16)) {
            body.places.insert(std::ranges::upper_bound(body.places, place), place);
        } else if (numbers == 0) {
            layout.idle.emplace_back(place, header[place]);
        }
    }
}

/// The unit in the cells of a place, or in the next.
std::optional<Measure> unit_in_rows(Rows rows, std::size_t place) {
    std::optional<Measure> beside;
    std::size_t count = 0;
    for (const SplitLine& row : rows) {
        if (const auto quantity = split_quantity(row[place]); quantity && quantity->unit)
            return quantity->unit;
        if (auto unit = parse_unit(row[place + 1])) std::tie(beside, count) = std::pair(unit, count + 1);
    }
    return 2 * count > rows.size() ? beside : std::nullopt;
}

/// From the lines above the table, and from what its first rows have beside it.
std::vector<Note> notes_around(Rows lines, const Body& body, char separator) {
    constexpr std::size_t max_rows = 64;
    std::vector<SplitLine> rest(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                                   lines.size(), body.first + max_rows)));
    for (SplitLine& line : std::span(rest).subspan(body.first)) {
        if (line.is_comment) continue;
        if (separator == blanks) line.text = {};
        for (const std::size_t place : body.places) {
            if (place < line.cells.size()) line.cells[place].clear();
        }
    }
    return find_notes(rest, separator);
}

/// A first row whose first cell is empty or mistyped would pass as a setting, and every phase would shift.
void refuse_lost_row(const TextLines& file, const SplitLine& line, const Body& body,
                     const SplitLine* header) {
    constexpr std::string_view wide_digit = "\xEF\xBC";
    const std::string_view first = line[body.places.front()];
    const auto is_read = [&](std::size_t place) {  // a count of samples has no decimals, where they have
        return is_measurement(line[place]) && mark_in(line[place]) == mark_in(body.rows.back()[place]);
    };
    if (line.is_comment || &line == header || body.places.size() < 2 ||
        !std::all_of(body.places.begin() + 1, body.places.end(), is_read))
        return;
    const bool has_number = parse_number(first.substr(first.rfind(' ') + 1)) || first.starts_with(wide_digit);
    if (first.empty() ? line.filled.size() >= body.places.size() : !(header && has_number)) return;
    file.fail(line.line, fmt::format("this looks like the first row, but {}; write a number "
                                     "there, or choose other rows with --lines",
                                     first.empty() ? "its first cell is empty"
                                                   : "it begins with \"" + abridged(first) + "\""));
}

RecordingSurvey survey_recording(char separator, const TextLines& file, const std::deque<TextLine>& text,
                                 std::size_t first_line) {
    std::vector<SplitLine> lines;
    lines.reserve(text.size());
    for (const TextLine& line : text) lines.emplace_back(line.number, line.text, separator);
    std::optional<Body> body = find_body(lines, separator, first_line);
    if (!body) {
        file.fail(
            0,
            fmt::format(
                "found no row of numbers, such as 0.5,1.25, in the first {} lines{}; name the first row with "
                "--lines, or the --separator",
                look_ahead_lines, first_line > 0 ? fmt::format(" from line {}", first_line) : ""));
    }
    RecordingLayout layout;
    RecordingHeader header = find_header(file, lines, *body, separator);
    const bool is_in_line =
        header.line && separator != blanks && header.line->cells.size() > body->places.back();
    if (is_in_line) {
        add_patchy_columns(*body, *header.line, layout);
        layout.has_title_beyond = !(*header.line)[body->places.back() + 1].empty();
        header = find_header(file, lines, *body, separator);
    }
    if (body->first > 0 && lines[body->first - 1].line >= first_line)
        refuse_lost_row(file, lines[body->first - 1], *body, header.line);
    layout.table = {.separator = separator,
                    .header_line = header.line ? header.line->line : 0,
                    .first_row = body->rows.front().line,
                    .places = body->places,
                    .titles = header.titles,
                    .units = header.units,
                    .may_end_early = true};
    survey_columns(layout.table, body->rows);
    for (const std::size_t place : body->places) {
        const std::optional<Measure> unit = unit_in_rows(body->rows, place);
        if (unit) layout.table.units[layout.kinds.size()] = unit->base;
        layout.kinds.push_back(parse_stamp(lines[body->anchor][place])
                                   ? CellKind::stamp
                                   : (unit ? CellKind::quantity : CellKind::number));
    }
    layout.heading = header.heading;
    for (const SplitLine& line : std::span(lines).first(body->first)) layout.preamble.emplace_back(line.text);
    layout.notes = notes_around(lines, *body, separator);
    return {.layout = std::move(layout),
            .rows = std::move(body->rows),
            .header = header.line ? std::optional(*header.line) : std::nullopt};
}

bool has_leading_zero(std::string_view cell) {
    return cell.size() > 1 && cell[0] == '0' && cell.find_first_not_of("0123456789") == npos;
}

/// For rows such as "10,25": whether that is one number, if anything shows it.
std::optional<bool> are_commas_decimal(const RecordingSurvey& by_commas, const RecordingSurvey& by_blanks) {
    const bool has_one_title = by_blanks.header && by_blanks.header->text.find(',') == npos;
    if (by_commas.header && by_commas.header->filled.size() > 1 && !has_one_title) return false;
    const auto shows_it = [](const SplitLine& row) {
        return row.cells.size() == 1 || row[0] == "-0" || has_leading_zero(row[1]);
    };
    if (std::ranges::any_of(by_commas.rows, shows_it)) return true;
    const auto falls = [](const SplitLine& a, const SplitLine& b) {
        return parse_number(b[0]) <= parse_number(a[0]);
    };
    if (std::ranges::adjacent_find(by_commas.rows, falls) == by_commas.rows.end()) return false;
    return has_one_title ? std::optional(true) : std::nullopt;
}

/// "0,001,1,25" has lost the difference between its two kinds of comma.
void refuse_mixed_commas(const TextLines& file, const RecordingSurvey& survey) {
    const std::size_t width = survey.layout.table.places.size();
    const auto has_point = [](const SplitLine& row) { return row.text.find_first_of(".\"") != npos; };
    const auto has_fraction = [](const SplitLine& row) { return has_leading_zero(row[1]); };
    if (width < 3 || std::ranges::any_of(survey.rows, has_point) ||
        (survey.header && survey.header->filled.size() >= width) ||
        std::ranges::none_of(survey.rows, has_fraction))
        return;
    file.fail(
        survey.layout.table.first_row,
        "commas seem both to separate cells and to mark decimals; save the table with semicolons or tabs, or "
        "give --separator comma if these are whole numbers");
}

/// Beside "987", "1.433" is more likely whole.
void refuse_thousands(const TextLines& file, const RecordingSurvey& survey) {
    for (const std::size_t place : survey.layout.table.places) {
        const auto is_marked = [&](const SplitLine& row) {
            return mark_in(row[place]) != 0 && parse_number(row[place]);
        };
        const auto is_hundreds = [&](const SplitLine& row) {
            return mark_in(row[place]) == 0 && std::abs(parse_number(row[place]).value_or(0)) >= 100;
        };
        const auto marked = std::ranges::find_if(survey.rows, is_marked);
        if (marked == survey.rows.end() || std::ranges::none_of(survey.rows, is_hundreds)) continue;
        file.fail(marked->line,
                  fmt::format("the mark in \"{}\" could be for decimals or thousands; give --decimal {}, or "
                              "remove the thousands separators",
                              (*marked)[place], mark_in((*marked)[place]) == ',' ? "comma" : "point"));
    }
}

RecordingSurvey survey_by_structure(const TextLines& file, const std::deque<TextLine>& lines,
                                    const TableHints& hints) {
    const char separator = choose_separator(lines, hints.decimal_mark);
    RecordingSurvey survey = survey_recording(separator, file, lines, hints.lines.first);
    const auto is_ragged = [&](const SplitLine& row) { return row.filled != survey.rows[0].filled; };
    const auto is_as_full = [&](const SplitLine& row) {
        return row.filled.size() == survey.rows[0].filled.size();
    };
    if (separator == '\t' && std::ranges::any_of(survey.rows, is_ragged) &&
        std::ranges::all_of(survey.rows, is_as_full))
        return survey_recording(blanks, file, lines, hints.lines.first);  // the tabs only line up the columns
    if (separator != ',' || hints.decimal_mark != 0) return survey;

    refuse_mixed_commas(file, survey);
    if (!std::ranges::all_of(
            survey.rows, [](const SplitLine& row) { return parse_number(trimmed(row.text)).has_value(); }))
        return survey;
    RecordingSurvey other = survey_recording(blanks, file, lines, hints.lines.first);
    other.layout.table.decimal_mark = ',';
    const std::optional<bool> is_decimal = are_commas_decimal(survey, other);
    if (is_decimal) return *is_decimal ? other : survey;
    file.fail(
        survey.layout.table.first_row,
        "a comma here could separate two cells or mark decimals; give --separator comma for the one, or "
        "--decimal comma for the other");
}

}  // namespace

RecordingLayout find_recording_layout(const TextLines& file, const std::deque<TextLine>& lines,
                                      const TableHints& hints) {
    RecordingSurvey survey = hints.separator
                                 ? survey_recording(*hints.separator, file, lines, hints.lines.first)
                                 : survey_by_structure(file, lines, hints);
    char& mark = survey.layout.table.decimal_mark;
    if (hints.decimal_mark != 0) mark = hints.decimal_mark;
    if (mark == 0) refuse_thousands(file, survey);
    return std::move(survey.layout);
}

}  // namespace undula::io
