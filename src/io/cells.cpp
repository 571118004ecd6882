#include "io/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "core/text.hpp"

namespace undula::io {
namespace {

constexpr std::string_view unicode_minus = "\u2212";

bool is_among(char c, std::string_view set) {
    return set.find(c) != npos;
}

std::string_view without_sign(std::string_view cell) {
    return without_leading(cell.substr(cell.starts_with(unicode_minus) ? unicode_minus.size() : 0), "+-");
}

bool starts_with_spreadsheet_error(std::string_view text) {
    if (!text.starts_with('#')) return false;
    const std::string_view rest = without_leading(text.substr(1), "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const std::string_view name = text.substr(1, text.size() - 1 - rest.size());
    return name == "N/A" || name == "NV" || (name.size() > 2 && !rest.empty() && is_among(rest[0], "!?"));
}

std::size_t comment_marker_size(std::string_view text) {
    if (text.starts_with("//")) return 2;
    return text.starts_with('%') || (text.starts_with('#') && !starts_with_spreadsheet_error(text)) ? 1 : 0;
}

/// Not so in "5 %", "1.#INF", "Well #3" or "Station #,x".
bool starts_trailing_comment(std::string_view line, std::size_t at) {
    const std::size_t marker = comment_marker_size(line.substr(at));
    if (marker == 0 || at == 0) return false;
    const std::string_view rest = line.substr(at + marker);
    if (rest.empty() || is_among(rest[0], ",;\t")) return false;
    if (line[at] == '%' && (is_digit(line[at - 1]) || is_empty_row(rest))) return false;
    return is_space(line[at - 1]) ? !is_digit(rest[0]) : rest[0] == ' ' && !is_letter(line[at - 1]);
}

/// Appends the text in the quotes that open at `at`, and returns the place of the closing one.
std::size_t append_quoted(std::string_view line, std::size_t at, std::string& cell) {
    while (true) {
        const std::size_t close = line.find('"', at + 1);
        if (close == npos) return npos;
        cell += line.substr(at + 1, close - at - 1);
        if (!line.substr(close + 1).starts_with('"')) return close;
        cell += '"';
        at = close + 1;
    }
}

std::ptrdiff_t digits_in_numbers(std::string_view line, char separator) {
    const Cells cells = split_cells(line, separator).value_or(Cells{});
    if (cells.size() < 2 && separator != blanks) return 0;
    std::ptrdiff_t digits = 0;
    for (const std::string& cell : cells) {
        if (parse_number(cell)) digits += std::ranges::count_if(cell, is_digit);
    }
    return digits;
}

bool may_group_thousands(std::string_view number) {
    number = without_sign(number);
    const std::size_t at = number.find_first_of(".,");
    if (at < 1 || at > 3 || number.size() != at + 4 || number[0] == '0') return false;
    return std::ranges::all_of(number.substr(at + 1), is_digit);
}

/// For a line without quotes or a comment.
void split_plain(std::string_view line, char separator, Cells& cells) {
    std::size_t count = 0;
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
        end = separator == blanks ? std::find_if(line.begin() + start, line.end(), is_space) - line.begin()
                                  : std::min(line.find(separator, start), line.size());
        if (separator == blanks && end == start) continue;
        if (count == cells.size()) cells.emplace_back();
        cells[count++] = trimmed(line.substr(start, end - start));
    }
    cells.resize(count);
}

/// For what std::from_chars cannot read as it stands.
std::optional<double> parse_respelt(std::span<char> text) {
    std::size_t size = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        char c = text[at];
        if (c == unicode_minus[0] &&
            std::string_view(&text[at], text.size() - at).starts_with(unicode_minus)) {
            c = '-';
            at += unicode_minus.size() - 1;
        }
        text[size++] = c == ',' ? '.' : (c == 'E' || c == 'd' || c == 'D' ? 'e' : c);
    }
    std::string_view plain(text.data(), size);
    if (plain.starts_with("+ ") || plain.starts_with("- ")) {  // a sign in a column of its own
        const std::size_t sign = std::min(plain.find_first_not_of(' ', 1), size) - 1;
        text[sign] = plain[0];
        plain.remove_prefix(sign);
    }
    if (plain.starts_with('+') && !plain.starts_with("+-")) plain.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    if (error == std::errc::invalid_argument || end != plain.data() + plain.size()) return {};
    if (error == std::errc::result_out_of_range) return plain.find("e-") == npos ? HUGE_VAL : 0.0;
    return value;
}

}  // namespace

bool is_empty_row(std::string_view line) {
    if (!line.empty() && is_digit(line.back())) return false;
    return line.find_first_not_of(" \t\f,;\"") == npos;
}

std::optional<std::string_view> comment_in(std::string_view line) {
    line = trimmed(line);
    if (comment_marker_size(line) == 0) return {};
    return without_leading(line, "#%/");
}

std::optional<char> declared_separator(std::string_view line) {
    line = without_leading(line, " \"");
    if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=" || !is_empty_row(line.substr(5)))
        return {};
    return line[4];
}

std::optional<char> likely_separator(std::string_view line) {
    const std::ptrdiff_t by_commas = digits_in_numbers(line, ',');
    for (const char separator : {';', '\t'}) {
        if (digits_in_numbers(line, separator) >= std::max<std::ptrdiff_t>(by_commas, 1)) return separator;
    }
    if (digits_in_numbers(line, blanks) > by_commas) return blanks;
    return by_commas > 0 ? std::optional(',') : std::nullopt;
}

std::optional<Cells> split_cells(std::string_view line, char separator) {
    Cells cells;
    return split_cells(line, separator, cells) ? std::optional(std::move(cells)) : std::nullopt;
}

bool split_cells(std::string_view line, char separator, Cells& cells) {
    unsigned char marks = 0;
    for (const char c : line)
        marks |= static_cast<unsigned char>((c == '"') | (c == '#') | (c == '%') | (c == '/'));
    if (marks == 0) {
        split_plain(line, separator, cells);
        return true;
    }
    cells.assign(1, "");
    for (std::size_t at = 0; at < line.size() && !starts_trailing_comment(line, at); ++at) {
        const char c = line[at];
        if (separator == blanks ? is_space(c) : c == separator) {
            if (separator != blanks || !cells.back().empty()) cells.emplace_back();
        } else if (c == '"' && trimmed(cells.back()).empty()) {
            at = append_quoted(line, at, cells.back());
            if (at == npos) return false;
        } else {
            cells.back() += c;
        }
    }
    if (separator == blanks && cells.back().empty()) cells.pop_back();
    for (std::string& cell : cells) cell = std::string(trimmed(cell));
    return true;
}

std::optional<double> parse_number(std::string_view cell) {
    double value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error == std::errc() && end == cell.data() + cell.size()) return value;
    if (cell.ends_with(',')) return {};
    std::array<char, 48> room{};
    if (cell.size() <= room.size()) return parse_respelt({room.data(), cell.copy(room.data(), room.size())});
    std::string text(cell);
    return parse_respelt(text);
}

bool starts_like_number(std::string_view text) {
    if (!text.empty() && is_digit(text[0])) return true;
    text = without_leading(without_sign(without_leading(text, " \t\",;")), " .,");
    return !text.empty() && is_digit(text[0]);
}

bool resembles_number(std::string_view cell) {
    constexpr auto missing = std::to_array<std::string_view>({"na", "n/a", "null", "none", "tbd", "?", "-"});
    if (parse_number(cell) || starts_with_spreadsheet_error(cell)) return true;
    if (std::ranges::count(missing, lower_case(cell)) > 0) return true;
    const auto digits = std::ranges::count_if(cell, is_digit);
    const auto letters = std::ranges::count_if(cell, is_letter);
    if (digits == 0 || cell.starts_with("1/")) return false;
    if (is_letter(cell[0])) return mark_in(cell) != 0 && letters <= 2;
    return letters <= 3 || (mark_in(cell) != 0 && letters <= 2 * digits);
}

char mark_in(std::string_view cell) {
    const auto mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    return mark == cell.end() ? '\0' : *mark;
}

int comma_evidence(std::string_view cell) {
    if (mark_in(cell) == 0 || may_group_thousands(cell) || !parse_number(cell)) return 0;
    return mark_in(cell) == ',' ? 1 : -1;
}

SplitLine::SplitLine(std::size_t line_number, std::string_view whole_text, char separator)
    : line(line_number),
      is_comment(comment_in(whole_text).has_value()),
      text(comment_in(whole_text).value_or(whole_text)),
      cells(split_cells(text, separator).value_or(Cells{std::string(text)})) {
    for (std::size_t place = 0; place < cells.size(); ++place) {
        if (!cells[place].empty()) filled.push_back(place);
        if (!is_comment && parse_number(cells[place])) ++numbers;
    }
}

std::string_view SplitLine::operator[](std::size_t place) const {
    return place < cells.size() ? cells[place] : std::string_view();
}

bool SplitLine::has_shape_of(const SplitLine& other) const {
    return filled.size() == other.filled.size() && numbers == other.numbers;
}

}  // namespace undula::io
