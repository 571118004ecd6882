#include "io/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "io/titles.hpp"

namespace undula::io {
namespace {

using Lines = std::deque<TextLine>;
using Rows = std::span<const SplitLine>;

/// The last lines vote, since a preamble may be longer than the table, and bare numbers count most.
char vote_on_separator(const Lines& lines) {
    std::map<char, int> votes;
    char winner = blanks;
    int voters = 0;
    for (auto line = lines.rbegin(); line != lines.rend() && voters < 9; ++line) {
        const auto separator = comment_in(line->text) ? std::nullopt : likely_separator(line->text);
        if (!separator) continue;
        const SplitLine row(line->number, line->text, *separator);
        const int weight = row.numbers > 1 ? 3 : 1;
        votes[*separator] += row.has_only_numbers() ? 4 * weight : weight;
        if (votes[*separator] > votes[winner]) winner = *separator;
        ++voters;
    }
    return winner;
}

/// A row that is surely in the table. One like "Sample Interval,4e-08" is so only if nothing is better.
std::optional<std::size_t> find_anchor(Rows rows) {
    const SplitLine* last = nullptr;
    const auto is_like_last = [&](const SplitLine& row) { return row.has_shape_of(*last); };
    for (std::size_t n = 0; n < rows.size(); ++n) {
        if (rows[n].numbers == 0) continue;
        last = &rows[n];
        if (last->numbers > 1 && last->has_only_numbers()) return n;
        const bool is_plausible = last->numbers > 1 || parse_number((*last)[last->filled[0]]);
        if (is_plausible && std::ranges::any_of(rows.subspan(n + 1), is_like_last)) return n;
    }
    if (!last) return {};
    return std::ranges::find_if(rows, is_like_last) - rows.begin();
}

/// Whether a line above the anchor could be a row with a slip, which must not pass as a title.
bool may_be_data(const SplitLine& row, const SplitLine& anchor) {
    if (row.filled.empty() || (row.filled.size() > 1 && is_decoration(row.text))) return false;
    const Cells words = row.filled.size() > 1
                            ? row.cells
                            : split_titles(row.text, likely_separator(row.text).value_or(blanks));
    const bool is_setting = !words.empty() && (words[0].ends_with(':') || words[0].ends_with('='));
    if (is_setting && anchor.has_only_numbers()) return false;
    const auto fits = [&](std::size_t place) {
        return parse_number(anchor[place]) && resembles_number(row[place]);
    };
    if (row.filled == anchor.filled && std::ranges::any_of(anchor.filled, fits)) return true;
    const std::size_t numbers = std::ranges::count_if(words, resembles_number);
    const std::size_t filled = words.size() - std::ranges::count(words, "");
    const bool ends_like_a_row = numbers > 1 && numbers >= anchor.numbers && resembles_number(words.back());
    const bool is_bare_name = row.line + 1 == anchor.line && row.cells.size() == anchor.cells.size() &&
                              row.filled.size() == 1 && anchor.filled.size() > 2 &&
                              !parse_number(anchor[row.filled[0]]);
    return (numbers > 0 && 2 * numbers >= filled) || ends_like_a_row || is_bare_name;
}

/// The header ",0,1" of a pandas frame whose columns have no names.
bool is_numbered_header(const SplitLine& row, const SplitLine& below) {
    for (std::size_t place = 1; place < row.cells.size(); ++place) {
        if (row[place] != std::to_string(place - 1)) return false;
    }
    return row.cells.size() > 1 && row[0].empty() && below[0] == "0";
}

/// The layout if `header` has a title for each cell of `row`. It may use another separator.
std::optional<TableLayout> layout_under(const SplitLine& header, const SplitLine& row, char separator) {
    if (header.is_comment && std::ranges::any_of(header.cells, resembles_number)) return {};
    TableLayout layout{.separator = separator, .places = header.filled};
    const bool first_is_untitled = !row[0].empty() && (header[0].empty() || header[0] == "Unnamed: 0");
    if (first_is_untitled) std::erase(layout.places, 0);
    if (separator != blanks && !layout.places.empty() && layout.places.back() < row.cells.size() &&
        std::ranges::includes(layout.places, std::span(row.filled).subspan(first_is_untitled))) {
        // Row labels with decimals are a coordinate, such as time, and so a column after all.
        layout.has_row_labels = first_is_untitled && mark_in(row[0]) == 0;
        if (first_is_untitled && !layout.has_row_labels) layout.places.insert(layout.places.begin(), 0);
        for (const std::size_t place : layout.places) layout.titles.emplace_back(header[place]);
        return layout;
    }
    for (const char other : {',', ';', '\t', blanks}) {
        Cells titles = split_titles(header.text, other);
        if (titles.size() != row.filled.size()) continue;
        return TableLayout{.separator = separator, .places = row.filled, .titles = std::move(titles)};
    }
    return {};
}

/// Of the lines above the table that fit it, "z x" beats "depth,offset", then words, then units.
std::optional<TableLayout> best_header(Rows above, const SplitLine& anchor, char separator) {
    std::optional<TableLayout> best;
    int best_rank = 0;
    int plain_lines = 0;
    for (auto line = above.rbegin(); line != above.rend() && plain_lines < 3; ++line) {
        plain_lines += !line->is_comment;
        auto layout = layout_under(*line, anchor, separator);
        if (!layout) continue;
        int rank = separator != blanks && !line->is_comment && line->filled.size() > 1 ? 3 : 2;
        if (are_mostly_symbols(layout->titles)) rank = 4;
        if (is_decoration(line->text)) rank = 1;
        layout->header_line = line->line;
        if (rank > best_rank) best = std::move(layout);
        best_rank = std::max(rank, best_rank);
    }
    return best;
}

/// A header that does not fit would otherwise pass as a title, and its order of columns would be lost.
void refuse_misfit(const TextLines& file, const SplitLine& line, const SplitLine& anchor, char separator) {
    const bool is_split = separator != blanks && line.filled.size() > 1 && !line.is_comment;
    const Cells titles = split_titles(line.text, is_split ? separator : blanks);
    if (titles.size() < 2 || !(is_split || are_mostly_symbols(titles))) return;
    file.fail(line.line,
              fmt::format("the header has {} titles, but line {} has {} cells; give each column one "
                          "title, or remove this line",
                          titles.size(), anchor.line, anchor.filled.size()));
}

TableLayout layout_without_header(Rows body, const SplitLine& anchor, char separator) {
    std::set<std::size_t> places;
    for (const SplitLine& row : body) {
        if (row.cells.size() == anchor.cells.size()) places.insert(row.filled.begin(), row.filled.end());
    }
    return {.separator = separator, .places = {places.begin(), places.end()}};
}

struct TableSurvey {
    TableLayout layout;
    std::vector<SplitLine> above;
    std::vector<SplitLine> body;  ///< without comments
};

/// The first of the lines between the header, if there is one, and the anchor that may be data.
std::size_t find_first_row(const TextLines& file, Rows rows, std::size_t anchor, char separator) {
    std::size_t first = anchor;
    for (std::size_t n = anchor; n-- > 0;) {
        if (rows[n].is_comment) continue;
        if (!split_cells(rows[n].text, separator)) file.fail(rows[n].line, open_quote);
        if (may_be_data(rows[n], rows[anchor])) {
            first = n;
        } else if (layout_under(rows[n], rows[anchor], separator)) {
            break;
        }
    }
    return first;
}

TableSurvey survey_table(char separator, const TextLines& file, const Lines& lines) {
    std::vector<SplitLine> rows;
    for (const TextLine& line : lines) rows.emplace_back(line.number, line.text, separator);
    const std::optional<std::size_t> found = find_anchor(rows);
    if (!found) {
        file.fail(0, fmt::format("found no row of numbers, such as 0.5,1.25, at its start (up to {} lines)",
                                 look_ahead_lines));
    }
    const bool is_numbered = *found + 1 < rows.size() && is_numbered_header(rows[*found], rows[*found + 1]);
    const SplitLine& anchor = rows[*found + is_numbered];
    auto start = rows.begin() + (is_numbered ? *found + 1 : find_first_row(file, rows, *found, separator));
    const auto headed = best_header({rows.begin(), start}, anchor, separator);
    if (headed) {
        start = std::find_if(rows.begin(), start, [&](const SplitLine& row) {
            return row.line > headed->header_line && !row.is_comment && !is_decoration(row.text);
        });
    } else if (start != rows.begin()) {
        refuse_misfit(file, start[-1], anchor, separator);
    }
    TableSurvey survey{.above = {rows.begin(), start}, .body = {start, rows.end()}};
    std::erase_if(survey.body, [](const SplitLine& row) { return row.is_comment; });
    survey.layout = headed ? *headed : layout_without_header(survey.body, anchor, separator);
    survey.layout.first_row = start->line;
    survey_columns(survey.layout, survey.body);
    return survey;
}

/// Whether the commas of lines such as "10,25" could as well separate cells as mark decimals.
bool has_doubtful_commas(const TableSurvey& survey) {
    const TableLayout& layout = survey.layout;
    const auto has_comma = [](const SplitLine& row) { return row.text.find(',') != std::string_view::npos; };
    if (layout.separator == blanks) {
        const bool is_settled = !layout.titles.empty() && !has_comma(survey.above.back());
        return std::ranges::count(layout.numeric, true) == 1 && layout.decimal_mark == ',' && !is_settled;
    }
    const auto is_one_number = [](const SplitLine& row) { return parse_number(row.text).has_value(); };
    const auto has_leading_zero = [](const SplitLine& row) { return row[1].size() > 1 && row[1][0] == '0'; };
    if (layout.separator != ',' || !std::ranges::all_of(survey.body, is_one_number)) return false;
    if (survey.above.empty() || survey.above.back().is_comment)
        return std::ranges::any_of(survey.body, has_leading_zero);
    return !has_comma(survey.above.back());
}

}  // namespace

void survey_columns(TableLayout& layout, std::span<const SplitLine> body) {
    int evidence = 0;
    for (const std::size_t place : layout.places) {
        std::size_t numbers = 0;
        for (const SplitLine& row : body) {
            const std::string_view cell = row[place];
            const bool has_slip =
                resembles_number(cell) && cell.find_first_of("., ") != std::string_view::npos;
            numbers += has_slip || parse_number(cell);
            evidence += comma_evidence(cell);
        }
        layout.numeric.push_back(parse_number(body[0][place]) || 2 * numbers >= body.size());
    }
    if (evidence != 0) layout.decimal_mark = evidence > 0 ? ',' : '.';
}

/// Ragged tabs only line up the columns; a lone "x" above "1,5" makes it one number.
TableLayout find_layout(const TextLines& file, const Lines& lines, std::optional<char> declared) {
    if (declared) return survey_table(*declared, file, lines).layout;
    const TableSurvey survey = survey_table(vote_on_separator(lines), file, lines);
    const auto is_ragged = [&](const SplitLine& row) {
        return row.cells.size() != survey.body[0].cells.size();
    };
    const auto is_ragged_by_blanks = [&](const SplitLine& row) {
        return SplitLine(0, row.text, blanks).filled.size() !=
               SplitLine(0, survey.body[0].text, blanks).filled.size();
    };
    if (survey.layout.separator == '\t' && std::ranges::any_of(survey.body, is_ragged) &&
        std::ranges::none_of(survey.body, is_ragged_by_blanks)) {
        return survey_table(blanks, file, lines).layout;
    }
    if (!has_doubtful_commas(survey)) return survey.layout;
    if (!survey.above.empty() && are_mostly_symbols(survey.above.back().cells) &&
        survey.layout.separator == ',') {
        return survey_table(blanks, file, lines).layout;
    }
    file.fail(survey.layout.first_row,
              "a comma here could separate cells or mark decimals; make the first line "
              "sep=, for the one or sep=; for the other");
}

}  // namespace undula::io
