#include "spectrum/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/quantity.hpp"
#include "io/setting.hpp"

namespace undula::spectrum {
namespace {

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"spectrum\"`"},
    {"file", "required", "Text, a sound file or a `.npy` file"},
    {"rate", "that of the file", "Samples a second, such as `48000` or `\"2.5 MHz\"`"},
    {"method", "`\"periodogram\"`", "Or `\"welch\"`, which `segment` implies, or `\"spectrogram\"`"},
    {"window", "`\"hann\"`",
     "Or `\"rectangular\"`, `\"hamming\"`, `\"blackman\"`, `\"blackman-harris\"` or `\"flat-top\"`"},
    {"segment", "256", "The samples in a segment"},
    {"overlap", "half of it", "The samples that two segments share"},
    {"keep_mean", "`false`", "Whether each segment keeps its mean"},
    {"peaks", "10", "How many to list for each channel, up to 1,000, and up to 50,000 in all"},
    {"channels", "all", "A list of titles, or of numbers from 1. Up to 1,024, or as many pairs with `iq`"},
    {"iq", "`false`", "Take the channels in pairs, as real and imaginary parts"},
    {"axis", "the longer", "A `.npy` file: the axis of time, 0 or 1"},
    {"time", "found", "Text: the column of the time, by title or number, or `\"none\"`"},
    {"time_unit", "found", "Text: the unit of that column, such as `\"ms\"`"},
    {"lines", "all", "Text: the lines whose rows to read, such as `\"20:5000\"` or `\"20:\"`"},
    {"separator", "found", "Text: `\"comma\"`, `\"semicolon\"`, `\"tab\"`, `\"blank\"` or one character"},
    {"decimal", "found", "Text: `\"point\"` or `\"comma\"`"},
});

/// Refining one takes up to 10 kB, which no plan counts.
constexpr Index max_peaks_in_all = 50'000;

constexpr auto rate_units = std::to_array<Unit>(
    {{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}});

Method read_method(const io::Setting& method) {
    return static_cast<Method>(method.choice(method_names()));
}

double read_rate(const io::Setting& rate) {
    const auto quantity = rate.is_text() ? io::split_quantity(rate.text()) : std::nullopt;
    const bool has_unit =
        quantity && quantity->unit && quantity->unit->base == "Hz" && io::mark_in(quantity->digits) != ',';
    const double value = has_unit ? io::parse_number(quantity->digits).value_or(0) * quantity->unit->size
                                  : rate.measured_in(1, rate_units).positive();
    if (!(value >= 1e-100 && value <= 1e100)) rate.fail("a sample rate is from 1e-100 to 1e100 Hz");
    return value;
}

std::string read_column(const io::Setting& column) {
    return column.is_text() ? column.text() : std::to_string(column.integer(1, 1 << 20));
}

std::vector<std::string> read_channels(const io::Setting& channels, bool iq) {
    const std::vector<io::Setting> items = channels.items(R"(["CH1", "CH3"])");
    if (items.empty()) channels.fail("name at least one, or leave the key out for all");
    if (std::ssize(items) > (iq ? 2 : 1) * max_channels)
        channels.fail(fmt::format("the limit is {} channels; analyse them in several runs", max_channels));
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), read_column);
    return names;
}

void read_lines(const io::Setting& lines, io::TableHints& hints) {
    const std::string& text = lines.text();
    const std::size_t colon = text.find(':');
    if (std::ranges::count(text, ':') != 1 || text.find_first_not_of("0123456789:") != std::string::npos ||
        colon > 18 || text.size() - colon > 18)
        lines.fail(
            fmt::format("\"{}\" is no range of lines; write it as 20:5000, 20: or :5000", abridged(text)));
    if (colon > 0) hints.lines.first = std::stoull(text);
    if (colon + 1 < text.size()) hints.lines.last = std::stoull(text.substr(colon + 1));
    if (hints.lines.last < hints.lines.first) lines.fail("the last line comes before the first");
}

char read_separator(const io::Setting& separator) {
    const std::string& text = separator.text();
    if (text == "\\t") return '\t';
    if (text == "space") return io::blanks;
    if (text.size() == 1 && std::string_view("0123456789.+-eE\"").find(text[0]) == std::string_view::npos)
        return text[0];
    return std::array{',', ';', '\t', io::blanks}[separator.choice({"comma", "semicolon", "tab", "blank"})];
}

Source read_source(const io::Setting& top) {
    const Attachment* const held = top["file"].attachment();
    Source source{.array = held ? held->array : std::nullopt, .iq = top["iq"].flag()};
    source.file = source.array ? "the array" : top["file"].file();
    if (top["rate"]) source.rate = read_rate(top["rate"]);
    if (top["channels"]) source.channels = read_channels(top["channels"], source.iq);
    if (top["axis"]) source.axis = static_cast<int>(top["axis"].integer(0, 1));
    if (top["time"]) source.time = read_column(top["time"]);
    if (const io::Setting setting = top["time_unit"]) {
        const std::optional<io::Measure> unit = io::parse_unit(setting.text());
        if (!unit || unit->base != "s")
            setting.fail(fmt::format("\"{}\" is no unit of time, such as s, ms, us, ns, min or h",
                                     abridged(setting.text())));
        source.time_unit = unit->size;
    }
    if (top["lines"]) read_lines(top["lines"], source.hints);
    if (top["separator"]) source.hints.separator = read_separator(top["separator"]);
    if (const io::Setting mark = top["decimal"]) {
        const bool is_mark = mark.text() == "." || mark.text() == ",";
        source.hints.decimal_mark =
            is_mark ? mark.text()[0] : std::array{'.', ','}[mark.choice({"point", "comma"})];
    }
    for (std::string key : {"time", "time_unit", "lines", "separator", "decimal"}) {
        if (!top[key]) continue;
        std::ranges::replace(key, '_', '-');
        source.text_option = "--" + key;
    }
    return source;
}

void read_segments(const io::Setting& top, Problem& problem) {
    const Index samples = problem.recording.samples;
    problem.length = problem.hop = samples;
    if (problem.method == Method::periodogram) return;
    problem.length = top["segment"] ? top["segment"].integer(2, max_samples) : std::min<Index>(samples, 256);
    if (problem.length > samples)
        top["segment"].fail(
            fmt::format("{} is more than the {} samples of the recording", problem.length, samples));
    const Index overlap = top["overlap"] ? top["overlap"].integer(0, max_samples) : problem.length / 2;
    if (overlap >= problem.length)
        top["overlap"].fail(
            fmt::format("{} samples must be fewer than the {} of a segment", overlap, problem.length));
    problem.hop = problem.length - overlap;
}

}  // namespace

std::vector<std::string> method_names() {
    return {"periodogram", "welch", "spectrogram"};
}

std::span<const io::Key> keys() {
    return known_keys;
}

Problem read_case(const Case& description, const Reading& reading) {
    io::check_keys(description.settings, known_keys);
    const io::Setting top(description);
    Problem problem{.keep_mean = top["keep_mean"].flag()};
    for (const char* key : {"segment", "overlap"}) {
        if (!top[key]) continue;
        const double samples = top[key].number();
        if (samples > 0 && samples < 1) top[key].fail("it is a number of samples, not a fraction");
        problem.method = Method::welch;
        if (top["method"] && read_method(top["method"]) == Method::periodogram)
            top[key].fail("a periodogram takes the recording whole; use --method welch or spectrogram");
    }
    if (top["method"]) problem.method = read_method(top["method"]);
    if (top["window"]) problem.window = static_cast<WindowKind>(top["window"].choice(window_names()));
    if (top["peaks"]) problem.peaks = top["peaks"].integer(0, 1000);
    const Source source = read_source(top);
    problem.file = source.file;
    problem.recording = open_recording(source, reading);
    read_segments(top, problem);
    if (problem.peaks * problem.channels() > max_peaks_in_all)
        top["peaks"].fail(fmt::format("the limit is {} in all, so these {} channels can have {} each",
                                      max_peaks_in_all, problem.channels(),
                                      max_peaks_in_all / problem.channels()));
    return problem;
}

}  // namespace undula::spectrum
