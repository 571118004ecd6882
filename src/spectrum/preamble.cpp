#include "spectrum/preamble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>

#include "core/text.hpp"
#include "io/titles.hpp"

namespace undula::spectrum {
namespace {

/// Matches keys in lower case and without blanks, signs or a unit.
class Keys {
public:
    explicit Keys(const char* pattern) : pattern_(pattern) {}

    bool has(const std::string& words) const {
        std::string key =
            io::bare_title(words.substr(words.size() - std::min<std::size_t>(words.size(), 64)));
        std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
        return std::regex_match(key, pattern_);
    }

    /// What follows each such key, up to the next one, and without a channel's name before it.
    io::Cells values(const io::RecordingLayout& layout, bool has_labels) const {
        io::Cells values;
        for (const io::Note& note : layout.notes) {
            if (!has(note.key)) continue;
            for (const std::string& value : note.values) {
                if (has(value)) break;
                if (!has_labels || !io::is_channel_label(value)) values.push_back(value);
            }
        }
        return values;
    }

private:
    std::regex pattern_;
};

/// "44,100" is one number or two, "2.5 x 10^6" and "1 min 30 s" go on, and "10 samples/min" is not in Hz.
bool is_doubtful(const io::Quantity& value, std::span<const std::string> rest, char decimal_mark) {
    const auto is_whole = [](std::string_view text) { return text.find_first_not_of("0123456789") == npos; };
    const char mark = io::mark_in(value.digits);
    if (mark != 0 && io::comma_evidence(value.digits) == 0 &&
        mark != (decimal_mark != 0 ? decimal_mark : '.'))
        return true;
    if (rest.empty() || value.unit) return false;
    if (const auto unit = io::parse_unit(rest[0]))
        return unit->base == "s" && unit->size > 1 && rest.size() > 1;
    const auto next = io::split_quantity(rest[0]);
    if (!next)
        return rest[0] == "x" || rest[0] == "\u00d7" || rest[0] == "per" ||
               rest[0].find_first_of("*/^") != npos || rest[0].find(" per ") != npos;
    return value.digits.size() <= 3 && is_whole(value.digits) && is_whole(next->digits) &&
           next->digits != value.digits && (next->digits.size() == 3 || next->unit || rest.size() > 1);
}

/// The value may follow a channel's name, and its unit may stand in the key or in the next cell.
StatedRate rate_in(const io::Note& note, bool is_interval, char decimal_mark) {
    const std::span values = std::span(note.values).subspan(io::is_channel_label(note.values[0]) ? 1 : 0);
    const auto quantity = values.empty() ? std::nullopt : io::split_quantity(values[0]);
    if (!quantity) return {};
    const io::Title key =
        io::parse_unit(note.key) ? io::Title() : io::split_title(note.key);  // "fs" is no unit here
    if (is_doubtful(*quantity, values.subspan(1), decimal_mark) || !key.unknown_unit.empty())
        return {
            .line = note.line,
            .doubt = fmt::format("the value of \"{}\" can be read in more than one way", abridged(note.key))};

    const std::string next = values.size() > 1 ? values[1] : "";
    const char* const usual = is_interval ? "s" : "Hz";
    std::optional<io::Measure> unit = quantity->unit;
    if (!unit) unit = io::parse_unit(next.substr(0, next.find(' ')));
    if (!unit && next.size() == 1) unit = io::parse_unit(next + usual);  // "10 k"
    if (!unit) unit = key.unit.value_or(io::Measure{usual});
    if (!is_interval && unit->base == "s" && (values[0].ends_with('S') || next.ends_with('S')))
        return {};  // samples
    const double value = io::parse_number(quantity->digits).value_or(0) * unit->size;
    if (!(value > 0 && std::isfinite(value)) || (unit->base != "s" && unit->base != "Hz")) return {};
    return {.rate = io::parse_number(fmt::format("{:.15g}", unit->base == "s" ? 1 / value : value)),
            .line = note.line};
}

/// The list ends at the next setting, which is its own key once more, or a word with a number.
io::Cells listed_units(const io::Cells& values, const Keys& own) {
    io::Cells words;
    bool is_after_label = false;
    for (const std::string& value : values) {
        const bool is_number = io::split_quantity(value).has_value();
        if (own.has(value)) break;
        if (is_number && !is_after_label) {
            if (!words.empty() && !io::parse_unit(words.back())) words.pop_back();
            break;
        }
        is_after_label = io::is_channel_label(value);
        if (!is_after_label && !is_number) words.push_back(value);
    }
    return words;
}

/// Those of a rate or of its interval, whichever has fewer.
std::size_t digits_of(double rate) {
    const auto digits = [](double number) {
        return fmt::format("{:.11e}", number).substr(0, 13).find_last_not_of('0');
    };
    return std::min(digits(rate), digits(1 / rate));
}

}  // namespace

StatedRate stated_rate(const io::RecordingLayout& layout) {
    const Keys rates(
        "fs|sr|s?rate|.*(sampl(e|ing)|scan|acquisition|abtast)(rate|freq(uency|uenz)?|speed)|"
        ".*samplespersec(ond)?|sampledat");
    const Keys intervals(
        "d[tx]|ts|intervall?|(x|t|time|horizontal)?incr?(ement)?|delta[tx]|[tx]delta|"
        "(h|signal)resolution|.*(sampl(e|ing)|time|abtast)(intervall?|period|step)");
    StatedRate best;
    for (const io::Note& note : layout.notes) {
        const bool is_interval = intervals.has(note.key);
        if (!is_interval && !rates.has(note.key)) continue;
        StatedRate found = rate_in(note, is_interval, layout.table.decimal_mark);
        if (!found.doubt.empty()) return found;
        if (!found.rate) continue;
        if (best.rate && std::abs(*found.rate / *best.rate - 1) > 5e-3) {
            return {.line = note.line,
                    .doubt = fmt::format("\"{}\" gives a sample rate of {:g} Hz, but line {} gives {:g} Hz",
                                         abridged(note.key), *found.rate, best.line, *best.rate)};
        }
        if (!best.rate || digits_of(*found.rate) < digits_of(*best.rate))
            best = found;  // the other is rounded
    }
    const io::Cells decimations = Keys("decimat(ion|e)(factor)?|downsampl(e|ing)").values(layout, true);
    if (best.rate && !decimations.empty() && io::parse_number(decimations[0]).value_or(1) > 1)
        return {.line = best.line, .doubt = "this sample rate may be that before the decimation"};
    return best;
}

std::optional<io::Measure> stated_time_unit(const io::RecordingLayout& layout) {
    const io::Cells values = Keys("(x|h|time|horizontal)units?").values(layout, true);
    std::optional<io::Measure> unit = values.empty() ? std::nullopt : io::parse_unit(values[0]);
    const Keys labels(".*x(axis)?(label|title)");
    for (const io::Note& note : layout.notes) {
        if (!unit && labels.has(note.key)) unit = io::split_title(note.values[0]).unit;
    }
    return unit && unit->base == "s" ? unit : std::nullopt;
}

std::vector<io::Measure> stated_sample_units(const io::RecordingLayout& layout) {
    const Keys keys("(y|v|vertical|amplitude|signal)?unit(s|label)?");
    std::vector<io::Measure> units;
    bool knows_one = false;
    for (const io::Note& note : layout.notes) {
        if (!keys.has(note.key)) continue;
        for (const std::string& word : listed_units(note.values, keys)) {
            const std::optional<io::Measure> unit = io::parse_unit(word);
            if (unit && unit->base == "s") continue;
            knows_one |= unit.has_value();
            units.push_back(unit.value_or(io::Measure{word}));
        }
    }
    if (!knows_one) units.clear();
    return units;
}

io::Cells stated_names(const io::RecordingLayout& layout) {
    return Keys("source|(channel|trace)(name)?").values(layout, false);
}

}  // namespace undula::spectrum
