#include "io/quantity.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/cells.hpp"

namespace undula::io {
namespace {

constexpr auto prefixes = std::to_array<Unit>(
    {{"", 1},          {"f", 1e-15},     {"p", 1e-12},    {"n", 1e-9},      {"u", 1e-6},
     {"\u00b5", 1e-6}, {"\u03bc", 1e-6}, {"m", 1e-3},     {"c", 1e-2},      {"k", 1e3},
     {"K", 1e3},       {"M", 1e6},       {"G", 1e9},      {"U", 1e-6},      {"pico", 1e-12},
     {"nano", 1e-9},   {"micro", 1e-6},  {"mikro", 1e-6}, {"\u043c", 1e-3}, {"\u043c\u043a", 1e-6},
     {"milli", 1e-3},  {"kilo", 1e3},    {"mega", 1e6},   {"giga", 1e9}});

struct Base {
    const char* symbol;
    std::string_view
        spellings;  ///< In lower case, each between bars. The symbol is one too, in its own case.
};

constexpr auto bases = std::to_array<Base>({
    {"s", "|s|sec|secs|second|seconds|sek|sekunde|sekunden|seconde|secondes|segundos|\u0441|"},
    {"Hz", "|hz|hertz|sa/s|s/s|sps|sample/s|samples/s|sa/sec|samples/sec|1/s|"},
    {"V", "|v|volt|volts|vdc|v dc|vac|v ac|\u0412|"},
    {"Vpp", ""},
    {"Vrms", ""},
    {"bar", ""},
    {"A", "|amp|amps|ampere|amperes|a dc|a ac|"},
    {"W", "|watt|watts|"},
    {"Pa", "|pascal|"},
    {"ohm", "|ohm|ohms|\u03a9|\u2126|"},
    {"m", "|meter|meters|metre|metres|"},
    {"m/s", ""},
    {"m/s^2", "|m/s2|m/s\u00b2|"},
    {"g", ""},
    {"N", "|newton|"},
    {"T", "|tesla|"},
});

struct LongTime {
    double seconds;
    std::string_view spellings;  ///< As above.
};

constexpr auto long_times = std::to_array<LongTime>({
    {60, "|min|mins|minute|minutes|minuten|minutos|"},
    {3600, "|h|hr|hrs|hour|hours|stunden|heures|horas|"},
    {86400, "|d|day|days|tage|jours|"},
    {31557600, "|yr|year|years|jahre|"},
});

/// A title that is only a unit. "UA", "uA", "pv" and "ubar" are more likely names, which must not scale a
/// column, so a short one counts only with m, k or µ before the symbol.
std::optional<Measure> parse_whole_title(std::string_view word) {
    std::optional<Measure> unit = parse_unit(word);
    if (!unit || unit->size == 1 || unit->base == "s" || unit->base == "Hz" || word.size() > 5) return unit;
    const bool has_sure_prefix =
        word[0] == 'm' || word[0] == 'k' || static_cast<unsigned char>(word[0]) > 127;
    return has_sure_prefix && (word.size() > 2 || word.ends_with(unit->base)) ? unit : std::nullopt;
}

/// The unit that ends a title after a blank or an underscore, where it could as well be a word or a letter.
std::optional<Measure> parse_suffix(std::string_view word) {
    std::optional<Measure> unit = parse_unit(word);
    if (!unit || unit->base == "s" || word == "V" || word.size() > 2) return unit;
    const bool has_sure_prefix = std::string_view("pnumck").find(word[0]) != npos;
    return has_sure_prefix && word.substr(1) == unit->base ? unit : std::nullopt;
}

/// The unit is in the last brackets that hold one, which words may follow.
std::optional<Title> split_at_brackets(std::string_view title) {
    const bool is_spice = title.size() > 3 && title[1] == '(' && title.back() == ')' &&
                          std::string_view("VvIi").find(title[0]) != npos;
    const Measure spice{.base = title.starts_with('V') || title.starts_with('v') ? "V" : "A"};
    for (std::size_t open = title.find_last_of("[("); open != npos;
         open = open == 0 ? npos : title.find_last_of("[(", open - 1)) {
        const std::size_t close = title.find_first_of("])", open);
        if (close == npos) continue;
        const std::string_view inside = trimmed(title.substr(open + 1, close - open - 1));
        const std::optional<Measure> unit = parse_unit(inside);
        if (!unit || (is_spice && !inside.ends_with(spice.base))) continue;
        const std::string name = std::string(trimmed(title.substr(0, open))).append(title.substr(close + 1));
        return Title{.name = name.empty() ? std::string(inside) : name, .unit = unit};
    }
    if (is_spice) return Title{.name = std::string(title), .unit = spice};  // it names a node or a part
    const std::size_t open = title.find_last_of("[(");
    if (open == npos || (title.back() != ']' && title.back() != ')')) return {};
    return Title{.name = std::string(title),
                 .unknown_unit = std::string(trimmed(title.substr(open + 1, title.size() - open - 2)))};
}

/// Its runs of letters, which a capital after a small letter also starts.
Cells words_in(std::string_view title) {
    const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    Cells words(1);
    for (std::size_t at = 0; at < title.size(); ++at) {
        const std::string_view rest = title.substr(at);
        const bool is_wide_bracket = rest.starts_with("\uff08") || rest.starts_with("\uff09");
        const bool is_letter = !is_wide_bracket && (is_small(rest[0]) || is_capital(rest[0]) ||
                                                    static_cast<unsigned char>(rest[0]) > 127);
        const bool starts_word =
            is_capital(rest[0]) && words.back().size() > 1 && is_small(words.back().back());
        if (!words.back().empty() && (!is_letter || starts_word)) words.emplace_back();
        if (is_letter) words.back() += rest[0];
        if (is_wide_bracket) at += 2;
    }
    return words;
}

}  // namespace

std::optional<Measure> parse_unit(std::string_view text) {
    text = trimmed(text);
    if (text.size() > 2 && (text.front() == '(' || text.front() == '['))
        text = trimmed(text.substr(1, text.size() - 2));
    if (text.empty() || text.size() > 16) return {};
    const std::string lower = lower_case(text);
    for (const auto& [seconds, spellings] : long_times) {
        if (spellings.find('|' + (text.size() == 1 ? std::string(text) : lower) + '|') != npos)
            return Measure{"s", seconds};
    }
    for (const auto& [prefix, size] : prefixes) {
        const std::size_t length = std::string_view(prefix).size();
        if (!(length > 2 ? std::string_view(lower) : text).starts_with(prefix)) continue;
        const std::string spelling = '|' + lower.substr(length) + '|';
        for (const auto& [symbol, spellings] : bases) {
            if (text.substr(length) != symbol && spellings.find(spelling) == npos) continue;
            Measure unit{symbol, size};
            if (unit.base == "s" && size == 1e6) unit.size = 1e-3;  // "MS" in a header of capitals
            if (text == "mhz") unit.size = 1e6;
            return unit;
        }
    }
    return {};
}

std::optional<Quantity> split_quantity(std::string_view cell) {
    if (parse_number(cell)) return Quantity{.digits = cell};
    const std::size_t start = cell.find_first_of("0123456789");
    if (start == npos) return {};
    const std::size_t end = std::min(cell.find_first_not_of("0123456789.,eE+-", start), cell.size());
    const Quantity quantity{.digits = cell.substr(0, end), .unit = parse_unit(cell.substr(end))};
    return quantity.unit && parse_number(quantity.digits) ? std::optional(quantity) : std::nullopt;
}

Title split_title(std::string_view title) {
    title = trimmed(title);
    if (std::optional<Title> split = split_at_brackets(title)) return *std::move(split);
    const std::string whole(title);
    if (title.size() > 1 || title == "s" || title == "V") {
        if (const auto unit =
                title.starts_with("in ") ? parse_unit(title.substr(3)) : parse_whole_title(title))
            return {.name = whole, .unit = unit};
    }
    for (const std::string_view link : {" in ", "/", ",", "_", " "}) {
        const std::size_t at = link == "/" ? title.find(link) : title.rfind(link);
        if (at == npos || at == 0) continue;
        const std::string_view word = title.substr(at + link.size());
        const bool is_loose = link == "_" || link == " ";
        const auto unit = is_loose ? parse_suffix(word) : parse_unit(word);
        if (!unit) continue;
        const bool stays = is_loose && (unit->size == 1 || unit->base == "s");
        return {.name = stays ? whole : std::string(trimmed(title.substr(0, at))), .unit = unit};
    }
    return {.name = whole};
}

bool names_time(std::string_view title) {
    constexpr auto names =
        std::to_array<std::string_view>({"time", "times", "timestamp", "elapsed", "millis", "micros", "zeit",
                                         "zeitstempel", "temps", "tiempo", "tempo", "tijd", "tid", "czas",
                                         "\u0412\u0440\u0435\u043c\u044f", "\u65f6\u95f4", "\u6642\u9593"});
    const Cells words = words_in(title);
    return words[0] == "t" || std::ranges::find_first_of(words, names, {}, lower_case) != words.end();
}

std::optional<Measure> time_unit_in(std::string_view title) {
    for (const std::string& word : words_in(title)) {
        const std::string lower = lower_case(word);
        const auto unit =
            parse_unit(lower == "millis" || lower == "micros" ? lower.substr(0, 5) + "second" : lower);
        if (unit && unit->base == "s" && lower != "d") return unit;
    }
    return {};
}

}  // namespace undula::io
