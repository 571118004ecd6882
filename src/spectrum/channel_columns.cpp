#include "spectrum/channel_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "spectrum/preamble.hpp"

namespace undula::spectrum {
namespace {

bool is_clock(std::span<const ColumnFacts> columns, std::size_t n, const TimeColumn& time) {
    const ColumnFacts& column = columns[n];
    const bool repeats_time =
        !time.columns.empty() && column.rises && column.values == columns[time.columns[0]].values;
    return is_counter(columns, n) || repeats_time ||
           (column.is_called_time() && column.rises && columns.size() > 1);
}

/// A second time, such as a delay, is left in the unit of its title.
ChannelColumn channel_of(std::span<const ColumnFacts> columns, std::size_t n) {
    const io::Title& title = columns[n].title;
    if (columns[n].has_time_unit()) return {n, {columns[n].written, ""}, 1};
    const io::Measure unit = title.unit.value_or(io::Measure{title.unknown_unit});
    return {n, {title.name, unit.base}, unit.size};
}

/// For channels whose titles give none.
void add_stated_units(const io::TableReader& table, std::span<const ColumnFacts> columns,
                      const io::RecordingLayout& layout, std::vector<ChannelColumn>& channels,
                      const Warn& warn) {
    const std::vector<io::Measure> units = stated_sample_units(layout);
    const bool fit_channels =
        units.size() == channels.size() || std::ranges::all_of(units, [&](const io::Measure& unit) {
            return unit.base == units[0].base && unit.size == units[0].size;
        });
    const bool would_scale =
        std::ranges::any_of(units, [](const io::Measure& unit) { return unit.size != 1; });
    if (units.empty() || (!fit_channels && !would_scale)) return;
    for (std::size_t n = 0; n < channels.size(); ++n) {
        ChannelColumn& own = channels[n];
        if (!own.channel.unit.empty() || columns[own.column].has_time_unit()) continue;
        if (!fit_channels)
            table.fail(
                "the settings give units that differ, but not one for each channel; put each unit in its "
                "column's title");
        const io::Measure& unit = units[units.size() == channels.size() ? n : 0];
        const std::vector<double>& values = columns[own.column].values;
        if (columns[own.column].is_whole && unit.base == "V" && unit.size == 1 &&
            std::ranges::any_of(values, [](double x) { return x > 15; })) {
            warn(fmt::format(
                "Column {} has whole numbers, which may be counts and not volts; no gain is applied to them.",
                own.column + 1));
        } else {
            std::tie(own.channel.unit, own.scale) = std::pair(unit.base, unit.size);
        }
    }
}

/// A header in capitals writes millivolts as MV.
void read_mega_as_milli(std::span<const ColumnFacts> columns, std::vector<ChannelColumn>& channels,
                        const Warn& warn) {
    const auto has_small_letter = [](const ColumnFacts& column) {
        return std::ranges::any_of(column.written, [](char c) { return c >= 'a' && c <= 'z'; });
    };
    if (std::ranges::any_of(columns, has_small_letter)) return;
    for (ChannelColumn& own : channels) {
        if (own.scale != 1e6 || (own.channel.unit != "V" && own.channel.unit != "A")) continue;
        own.scale = 1e-3;
        warn(fmt::format("The header is in capitals, so M{0} in \"{1}\" is read as m{0}.", own.channel.unit,
                         abridged(columns[own.column].written)));
    }
}

/// The settings name the channels better than a header does that has only units, or no title for a time.
void add_names(const io::RecordingLayout& layout, const TimeColumn& time,
               std::vector<ChannelColumn>& channels) {
    const io::Cells names = stated_names(layout);
    const bool has_titles =
        layout.table.titles != layout.table.units && (!time.columns.empty() || layout.table.places[0] == 0);
    for (std::size_t n = 0; n < channels.size(); ++n) {
        std::string& name = channels[n].channel.name;
        if (names.size() == channels.size() && (!has_titles || name.empty())) name = names[n];
        if (name.empty()) name = std::to_string(n + 1);
    }
}

}  // namespace

std::vector<ChannelColumn> find_channels(const io::TableReader& table, std::span<const ColumnFacts> columns,
                                         const io::RecordingLayout& layout, const Source& source,
                                         const TimeColumn& time, const Warn& warn) {
    std::vector<ChannelColumn> channels;
    std::vector<ChannelColumn> clocks;
    for (std::size_t n = 0; n < columns.size(); ++n) {
        if (columns[n].is_stamp || std::ranges::count(time.columns, n) > 0) continue;
        (is_clock(columns, n, time) && source.time != "none" ? clocks : channels)
            .push_back(channel_of(columns, n));
    }
    add_stated_units(table, columns, layout, channels, warn);
    read_mega_as_milli(columns, channels, warn);
    add_names(layout, time, channels);
    if (source.channels.empty()) {
        if (channels.empty())
            table.fail("the table has a time, but no column of samples; if that is one, give --time none");
        return channels;
    }
    channels.insert(channels.end(), clocks.begin(), clocks.end());
    std::vector<std::string> names(channels.size());
    std::ranges::transform(channels, names.begin(),
                           [](const ChannelColumn& own) { return own.channel.name; });
    std::vector<ChannelColumn> chosen;
    for (const std::string& word : source.channels) {
        const auto titled = std::ranges::find(
            channels, word, [&](const ChannelColumn& own) { return columns[own.column].written; });
        const std::optional<std::size_t> found = titled == channels.end()
                                                     ? find_named(word, names)
                                                     : std::optional<std::size_t>(titled - channels.begin());
        if (!found) table.fail_at_header(not_there("--channels", word, names));
        chosen.push_back(channels[*found]);
    }
    return chosen;
}

}  // namespace undula::spectrum
