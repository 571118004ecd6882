#include "io/titles.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace undula::io {
namespace {

bool is_bracketed(std::string_view cell) {
    return cell.starts_with('[') || cell.starts_with('(');
}

bool is_unit(std::string_view cell) {
    constexpr auto units = std::to_array<std::string_view>(
        {"arb",    "s",   "ms",  "us",   "µs",    "μs",  "ns",  "sec",  "second", "seconds", "m",
         "km",     "cm",  "mm",  "um",   "µm",    "μm",  "nm",  "ft",   "meter",  "meters",  "metre",
         "metres", "v",   "mv",  "volt", "volts", "pa",  "kpa", "mpa",  "m/s",    "hz",      "a.u.",
         "counts", "deg", "rad", "ev",   "kev",   "mev", "gev", "bohr", "fm",     "mb"});
    return is_bracketed(cell) || std::ranges::count(units, lower_case(cell)) > 0;
}

}  // namespace

Cells split_titles(std::string_view line, char separator) {
    Cells titles;
    for (const std::string& cell : split_cells(line, separator).value_or(Cells{})) {
        if (cell.empty()) continue;
        const bool continues = separator == blanks && !titles.empty() && !is_bracketed(titles.back()) &&
                               (is_bracketed(cell) || cell[0] == '/' || titles.back().ends_with('/'));
        if (continues) {
            titles.back() += ' ' + cell;
        } else {
            titles.push_back(cell);
        }
    }
    return titles;
}

bool is_summary(std::string_view cell) {
    constexpr auto labels =
        std::to_array<std::string_view>({"total", "totals", "grand total", "sum", "mean", "average"});
    return !cell.empty() && is_letter(cell[0]) &&
           std::ranges::count(labels, lower_case(cell.substr(0, cell.find(':')))) > 0;
}

bool are_mostly_symbols(const Cells& cells) {
    const auto is_symbol = [](std::string_view title) {
        const std::string bare = bare_title(title);
        return bare.size() == 1 && is_letter(bare[0]);
    };
    return 2 * std::ranges::count_if(cells, is_symbol) > std::ssize(cells) - std::ranges::count(cells, "");
}

bool is_decoration(std::string_view line) {
    const auto is_rule = [](std::string_view cell) { return cell.find_first_not_of("-=_") == npos; };
    const auto is_worded_unit = [](std::string_view cell) {
        return is_unit(cell) &&
               (std::ranges::any_of(cell, is_letter) || std::ranges::none_of(cell, is_digit));
    };
    return std::ranges::any_of(std::array{',', ';', '\t', blanks}, [&](char separator) {
        Cells cells = split_titles(line, separator);
        if (cells.empty()) return false;
        std::erase_if(cells, is_rule);
        return cells.empty() || 2 * std::ranges::count_if(cells, is_worded_unit) > std::ssize(cells);
    });
}

std::string bare_title(std::string_view title) {
    title = trimmed(title.substr(0, title.find_first_of("[(/", 1)));
    const std::size_t last_word = title.find_last_of(" _");
    const bool has_unit = last_word != npos && is_unit(title.substr(last_word + 1));
    return lower_case(trimmed(title.substr(0, has_unit ? last_word : npos)));
}

std::string unit_of(std::string_view title) {
    title = trimmed(title);
    const std::size_t last = title.find_last_of("[(");
    const std::string_view rest =
        without_leading(title.substr(last == npos ? bare_title(title).size() : last), " _/[(");
    return lower_case(rest.substr(0, rest.find_first_of("])")));
}

}  // namespace undula::io
