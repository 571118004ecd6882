#include "io/recording_header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/quantity.hpp"
#include "io/titles.hpp"

namespace undula::io {
namespace {

constexpr std::size_t max_lines = 6;

/// At tabs or two blanks, at another separator, after each bracket, and at one blank.
std::vector<Cells> ways_to_split(std::string_view text) {
    std::string by_runs(text);
    std::string by_brackets(text);
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == ' ' && text[at - 1] == ' ') by_runs[at] = '\t';
        if (text[at] == ' ' && (text[at - 1] == ')' || text[at - 1] == ']')) by_brackets[at] = '\t';
    }
    return {split_titles(text, '\t'), split_titles(by_runs, '\t'),     split_titles(text, ';'),
            split_titles(text, ','),  split_titles(by_brackets, '\t'), split_titles(text, blanks)};
}

/// The cell of `line` above each column, if it has one for each. It may use another separator.
std::optional<Cells> cells_above(const SplitLine& line, const SplitLine& row, const Body& body,
                                 char separator) {
    const auto pick = [&](const auto& cell_at) {
        Cells cells(body.places.size());
        std::ranges::transform(body.places, cells.begin(), cell_at);
        return cells;
    };
    if (separator != blanks && line.cells.size() > body.places.back())
        return pick([&](std::size_t place) { return line[place]; });
    if (row.filled.size() == 1) return Cells{std::string(trimmed(line.text))};
    std::vector<Cells> ways = ways_to_split(line.text);
    const bool has_row_names = body.places.size() > 2 && row.text.starts_with('"');  // R gives them no title
    for (Cells titles : has_row_names ? ways_to_split(line.text) : std::vector<Cells>()) {
        titles.insert(titles.begin(), "");
        ways.push_back(std::move(titles));
    }
    for (const Cells& titles : ways) {
        if (titles.size() == body.places.size()) return titles;
        if (titles.size() == row.filled.size() && std::ranges::includes(row.filled, body.places))
            return pick([&](std::size_t place) {
                return titles[std::ranges::find(row.filled, place) - row.filled.begin()];
            });
    }
    return {};
}

bool is_rule(std::string_view text) {
    return text.find_first_not_of("-=_*+| \t\f,;") == npos;
}

/// Most are units, or the first is one of time. The first may also say what the row is.
bool are_units(const Cells& cells) {
    const auto is_unit = [](const std::string& cell) {
        return cell.starts_with('(') || cell.starts_with('[') || (parse_unit(cell) && cell != "T");
    };
    const std::string first = lower_case(cells[0]);
    const auto time = parse_unit(cells[0]);
    if (time && time->base == "s") return true;
    const auto units = std::ranges::count_if(cells, is_unit);
    const auto others =
        std::ssize(cells) - units - std::ranges::count(cells, "") - std::ranges::count(cells, "-");
    const bool is_labelled = first.starts_with("unit") || first == "sequence" || first == "ts";
    return units > 0 && (is_labelled || others == 0 || (others < units && !names_time(cells[0])));
}

/// Channels may be numbered, and "5V" may name one. Any other value belongs to a setting.
bool is_title(const std::string& cell) {
    const Title title = split_title(cell);
    const bool has_bracketed_unit = title.unit && cell.find_first_of("[(") != npos;
    const std::size_t link =
        cell.find_first_of(has_bracketed_unit && cell.find(", ") != npos ? "=;" : ":=;,\t");
    if (link != npos && (is_empty_row(cell.substr(link + 1)) || starts_like_number(cell.substr(link + 1))))
        return false;
    const auto quantity = cell.size() > 2 && !has_bracketed_unit ? split_quantity(cell) : std::nullopt;
    return !quantity || (cell.ends_with('V') && cell.size() == quantity->digits.size() + 1);
}

bool may_be_titles(const Cells& cells, const SplitLine& line) {
    if (cells.size() > line.cells.size() && parse_number(cells[0])) return false;  // "2 channels"
    return std::ranges::all_of(cells, is_title) && std::ranges::count(cells, "") < std::ssize(cells) &&
           !is_rule(line.text) && !line[0].ends_with(':');
}

/// Words that begin with a unit of time, which is more than a letter that could name a setting.
bool are_surely_units(const Cells& cells, const SplitLine& line) {
    const auto first = parse_unit(cells[0]);
    return first && first->base == "s" && cells[0].size() > 1 && cells.size() > 1 && line.numbers == 0 &&
           may_be_titles(cells, line);
}

/// They begin with a time, after any counter, and go on with something else.
bool are_surely_titles(const Cells& cells) {
    const std::size_t first = cells.size() > 2 && !names_time(cells[0]) && cells[0].size() <= 6 ? 1 : 0;
    return cells.size() > 1 && names_time(cells[first]) && !names_time(cells.back());
}

/// Passing over a header that does not fit could put every value off by a thousand.
void refuse_lost_unit(const TextLines& file, const SplitLine& line, const SplitLine& row,
                      std::size_t columns) {
    for (const Cells& titles : ways_to_split(line.text)) {
        const auto lost = std::ranges::find_if(titles, [](const std::string& title) {
            const auto unit = split_title(title).unit;
            return unit && unit->size != 1 && unit->base != "Hz" && title.find_first_of("[(") != npos;
        });
        if (lost == titles.end() || line.text.find_first_of(":=") != npos || line.numbers > 0) continue;
        file.fail(
            line.line,
            fmt::format("\"{}\" has a unit, but these titles do not fit the {} columns of line {}; give each "
                        "column one title, or name the --separator",
                        abridged(*lost), columns, row.line));
    }
}

}  // namespace

/// The titles are the nearest words that fit, or those right above a row of units. Past a setting, or past
/// other words, only a line that is surely a header counts.
RecordingHeader find_header(const TextLines& file, std::span<const SplitLine> lines, const Body& body,
                            char separator) {
    const SplitLine& row = lines[body.anchor];
    RecordingHeader header{.titles = Cells(body.places.size()), .units = Cells(body.places.size())};
    const SplitLine* units = nullptr;
    const SplitLine* misfit = nullptr;
    bool is_past_setting = false;
    bool is_sure = false;
    for (std::size_t up = 1; up <= std::min(body.first, max_lines) && !is_sure; ++up) {
        const SplitLine& line = lines[body.first - up];
        const std::optional<Cells> cells = cells_above(line, row, body, separator);
        if (cells && !units &&
            (is_past_setting ? !header.line && are_surely_units(*cells, line) : are_units(*cells))) {
            units = &line;
            header.units = *cells;
        } else if (cells && may_be_titles(*cells, line)) {
            is_sure = are_surely_titles(*cells) || (units == &line + 1 && !is_past_setting);
            if (is_sure || (!header.line && !is_past_setting))
                std::tie(header.line, header.titles) = std::pair(&line, *cells);
        } else if (!is_rule(line.text)) {
            if (!cells && !misfit && !header.line) misfit = &line;
            is_past_setting |= !line.is_comment && (cells || header.line || line.numbers > 0);
        }
    }
    if (!header.line) std::tie(header.line, header.titles) = std::pair(units, header.units);
    if (misfit && !is_sure && !units) refuse_lost_unit(file, *misfit, row, body.places.size());

    const SplitLine* const last = body.first > 0 ? &lines[body.first - 1] : nullptr;
    if (header.line && last != header.line && last != units && !last->is_comment && !is_rule(last->text) &&
        (last->filled.size() == 1 || separator == blanks))
        header.heading = trimmed(last->text);
    return header;
}

}  // namespace undula::io
