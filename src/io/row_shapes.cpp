#include "io/row_shapes.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "io/quantity.hpp"
#include "io/stamp.hpp"
#include "io/titles.hpp"

namespace undula::io {
namespace {

/// A letter for each cell: n for a number, s for a stamp, w for words, and a blank for none.
std::string row_shape(const SplitLine& row) {
    if (row.is_comment || row.filled.empty()) return {};
    std::string shape(row.filled.back() + 1, ' ');
    for (const std::size_t place : row.filled)
        shape[place] = is_measurement(row[place]) ? 'n' : (parse_stamp(row[place]) ? 's' : 'w');
    return shape;
}

bool is_reading(char letter) {
    return letter == 'n' || letter == 's';
}

std::ptrdiff_t digits_in_readings(const SplitLine& row) {
    std::ptrdiff_t digits = 0;
    for (const std::string& cell : row.cells) {
        if (!row.is_comment && (split_quantity(cell) || parse_stamp(cell)))
            digits += std::ranges::count_if(cell, is_digit);
    }
    return digits;
}

std::string commonest_shape(std::span<const std::string> shapes) {
    std::map<std::string_view, std::size_t> weights;
    std::pair<std::size_t, std::string_view> best;
    for (const std::string& shape : shapes) {
        if (shape.find('n') == npos) continue;
        const std::size_t weight = weights[shape] += is_reading(shape[shape.find_first_not_of(' ')]) ? 16 : 1;
        if (weight >= best.first) best = {weight, shape};
    }
    return std::string(best.second);
}

/// Also with a slip or a gap, which must not pass as a title.
bool may_be_row(const SplitLine& line, std::string_view shape, std::string_view usual, char separator) {
    const std::size_t place = usual.find_first_of("ns");
    if (place >= shape.size()) return false;
    const bool is_setting = place == 1 && shape[0] == 'w' && usual[0] == ' ';
    const bool has_slip = shape[place] == 'w' && usual[place] == 'n' && resembles_number(line[place]) &&
                          !is_decoration(line.text);
    const bool is_caption = separator == blanks && shape.size() != usual.size() &&
                            shape.substr(place + 1).starts_with('w') &&
                            !usual.substr(place + 1).starts_with('w') && !resembles_number(line[place + 1]);
    return (shape[place] == usual[place] || has_slip) && !is_setting && !is_caption;
}

/// The "0,1" that pandas writes above columns without names, which a time of 0 cannot follow.
bool starts_with_numbered_header(std::span<const SplitLine> lines, const std::vector<std::size_t>& places) {
    const auto is_its_number = [&](std::size_t place) { return lines[0][place] == std::to_string(place); };
    return lines.size() > 2 && places.size() > 1 && std::ranges::all_of(places, is_its_number) &&
           mark_in(lines[1][0]) != 0 && parse_number(lines[1][0]).value_or(1) <= 0;
}

}  // namespace

bool is_measurement(std::string_view cell) {
    if (split_quantity(cell)) return true;
    const std::size_t group = cell.find_first_of(".,' ", 1);
    if (group > 4 || cell.size() < group + 4 || !starts_like_number(cell)) return false;
    const std::string_view rest = cell.substr(group + 1);
    return cell.find_first_not_of("0123456789.,' ", 1) == npos &&
           std::min(rest.find_first_of(".,' "), rest.size()) == 3;
}

char choose_separator(const std::deque<TextLine>& lines, char decimal_mark) {
    std::map<char, int> votes;
    for (auto line = lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 64); line != lines.end();
         ++line) {
        std::pair<std::ptrdiff_t, char> best{0, blanks};
        for (const char separator : {';', '\t', '|', ',', blanks}) {
            const SplitLine row(0, line->text, separator);
            if (separator != blanks && row.cells.size() < 2) continue;
            if (separator == decimal_mark && line->text.find('"') == npos) continue;
            // Commas that group thousands also leave many digits, but never beside a rarer separator.
            if (best.first > 0 && separator == ',' &&
                row_shape({0, line->text, best.second}).find('w') == npos)
                continue;
            if (const std::ptrdiff_t digits = digits_in_readings(row); digits > best.first)
                best = {digits, separator};
        }
        if (best.first > 0)
            votes[best.second] += row_shape({0, line->text, best.second}).find('w') == npos ? 8 : 1;
    }
    if (votes.empty()) return blanks;
    return std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second)->first;
}

std::optional<Body> find_body(std::span<const SplitLine> lines, char separator, std::size_t first_line) {
    std::vector<std::string> shapes(lines.size());
    std::ranges::transform(lines, shapes.begin(), row_shape);
    const auto start = std::ranges::lower_bound(lines, first_line, {}, &SplitLine::line) - lines.begin();
    const std::string usual = commonest_shape(std::span(shapes).subspan(start));
    if (usual.empty()) return {};

    Body body;
    for (std::size_t place = 0; place < usual.size(); ++place) {
        if (is_reading(usual[place])) body.places.push_back(place);
    }
    auto anchor = std::search_n(shapes.begin() + start, shapes.end(), 2, usual);
    if (anchor == shapes.end()) anchor = std::find(shapes.begin() + start, shapes.end(), usual);
    body.first = body.anchor = anchor - shapes.begin();
    const auto is_row = [&](std::size_t n) { return may_be_row(lines[n], shapes[n], usual, separator); };
    for (std::size_t n = body.first; n-- > 0;) {
        if (lines[n].is_comment) continue;
        if (!is_row(n)) break;
        body.first = n;
    }
    if (body.first == 0 && starts_with_numbered_header(lines, body.places) && is_row(1)) body.first = 1;
    for (std::size_t n = std::max<std::size_t>(body.first, start); n < lines.size(); ++n) {
        if (is_row(n)) body.rows.push_back(lines[n]);
    }
    return body;
}

}  // namespace undula::io
