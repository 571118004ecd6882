#include "io/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula::io {
namespace {

/// The numbers in a text, and what follows each.
struct Parts {
    std::vector<double> numbers;
    std::vector<std::string> marks;
};

std::optional<Parts> split(std::string text) {
    std::erase(text, ' ');
    Parts parts;
    for (std::size_t at = 0; at < text.size();) {
        const auto [end, error] =
            std::from_chars(&text[at], text.data() + text.size(), parts.numbers.emplace_back());
        if (error != std::errc{} || parts.numbers.back() < 0) return {};
        const std::size_t mark = end - text.data();
        at = std::min(text.find_first_of("0123456789.", mark), text.size());
        parts.marks.push_back(text.substr(mark, at - mark));
    }
    return parts;
}

/// The seconds in the unit of each number; none if they make no sense.
std::vector<double> units_of(const std::vector<std::string>& marks) {
    static const std::map<std::vector<std::string>, std::vector<double>> clocks{
        {{""}, {1}},
        {{":", ""}, {60, 1}},
        {{":", ":", ""}, {3600, 60, 1}},
        {{"-", ""}, {86400, 3600}},
        {{"-", ":", ""}, {86400, 3600, 60}},
        {{"-", ":", ":", ""}, {86400, 3600, 60, 1}}};
    static const std::map<std::string, double> names{
        {"ms", 1e-3},   {"s", 1},        {"sec", 1},     {"second", 1},   {"seconds", 1}, {"m", 60},
        {"min", 60},    {"mins", 60},    {"minute", 60}, {"minutes", 60}, {"h", 3600},    {"hr", 3600},
        {"hour", 3600}, {"hours", 3600}, {"d", 86400},   {"day", 86400},  {"days", 86400}};
    if (clocks.contains(marks)) return clocks.at(marks);
    std::vector<double> units;
    for (const std::string& mark : marks) {
        if (!names.contains(mark)) return {};
        units.push_back(names.at(mark));
    }
    return units;
}

}  // namespace

double duration_of(std::string_view text, std::string_view label) {
    const Parts parts = split(lower_case(text)).value_or(Parts{});
    double seconds = 0;
    for (std::size_t n = 0; const double unit : units_of(parts.marks)) seconds += unit * parts.numbers[n++];
    if (seconds > 0 && std::isfinite(seconds)) return seconds;
    throw InputError(fmt::format(
        R"({}: found "{}", but it must be a time such as "90s", "10min", "1h30min" or "01:30:00")", label,
        abridged(text)));
}

}  // namespace undula::io
