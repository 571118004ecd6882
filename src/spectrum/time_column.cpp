#include "spectrum/time_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "core/units.hpp"
#include "spectrum/preamble.hpp"

namespace undula::spectrum {
namespace {

constexpr auto fractions = std::to_array<Unit>({{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}});

bool is_among(const std::string& title, std::initializer_list<std::string_view> names) {
    const std::string name = lower_case(title.substr(0, title.find_first_of(" _-.", 1)));
    return std::ranges::count(names, name) > 0;
}

/// Such a title says nothing against a time in seconds.
bool is_neutral(const ColumnFacts& column) {
    return is_among(column.title.name, {"", "x", "t", "0"});
}

Claim claim_of(std::span<const ColumnFacts> columns, std::size_t n) {
    const ColumnFacts& column = columns[n];
    const bool leads = n == 0 || (n == 1 && columns.size() > 2 && is_counter(columns, 0));
    if (column.is_stamp) return Claim::stamps;
    if (column.is_called_time() && column.rises) return column.ever_falls ? Claim::titled : Claim::elapsed;
    if (leads && column.is_called_time()) return Claim::titled;
    if (is_counter(columns, n)) return Claim::counter;
    const bool may_be_time = n == 0 || (leads && is_neutral(column));
    return may_be_time && column.rises && !column.title.unit ? Claim::rising : Claim::none;
}

TimeColumn choose_column(const io::TableReader& table, std::span<const ColumnFacts> columns,
                         const Source& source) {
    TimeColumn time;
    if (source.time && *source.time != "none") {
        std::vector<std::string> names(columns.size());
        std::ranges::transform(columns, names.begin(),
                               [](const ColumnFacts& column) { return column.title.name; });
        const std::optional<std::size_t> found = find_named(*source.time, names);
        if (!found) table.fail_at_header(not_there("--time", *source.time, names));
        time = {.claim = columns[*found].is_stamp ? Claim::stamps : Claim::titled, .columns = {*found}};
    }
    for (std::size_t n = 0; n < columns.size() && !source.time && columns.size() > 1; ++n) {
        if (const Claim claim = claim_of(columns, n); claim > time.claim)
            time = {.claim = claim, .columns = {n}};
    }
    return time;
}

/// A date and a time of day may have a column each.
void read_stamps(const io::TableReader& table, std::span<const ColumnFacts> columns, const Source& source,
                 TimeColumn& time) {
    const auto first_of = [&](std::size_t n) {
        return n < columns.size() && !columns[n].stamps.empty() ? columns[n].stamps[0] : io::Stamp();
    };
    const std::size_t n = time.columns[0];
    if (first_of(n).fields == 0 ? first_of(n + 1).fields > 0
                                : !first_of(n).has_date() && first_of(n + 1).has_date())
        time.columns.push_back(n + 1);
    time.calendar = io::Calendar(columns[first_of(n).has_date() ? n : time.columns.back()].stamps);
    const io::Stamp clock = first_of(first_of(n).fields > 0 ? n : time.columns.back());
    if (clock.fields != 2 || clock.resolution < 1) return;
    if (time.columns.size() == 1 && !source.time_unit)
        table.fail(
            "the time could be hours and minutes, or minutes and seconds; give --time-unit min or "
            "--time-unit s");
    time.seconds = source.time_unit.value_or(60);
}

/// Anything after the word for time could be a unit that is not known.
bool is_bare_time(const ColumnFacts& column) {
    const std::string& name = column.title.name;
    const std::size_t link = name.find_last_of(" _/,");
    return io::names_time(name.substr(link + 1)) || (link == std::string::npos && is_neutral(column));
}

/// For a time whose unit nothing states. A known rate or the size of Unix time may show it.
double guess_unit(const ColumnFacts& column, std::optional<double> known_rate, const Warn& warn) {
    for (const auto& [name, size] : fractions) {
        if (known_rate && std::abs(column.mean_step() * size * *known_rate - 1) < 0.05) return size;
    }
    const double first = column.values.empty() ? 0 : column.values[0];
    const auto unix_time = std::ranges::find_if(
        fractions, [&](const Unit& unit) { return first * unit.size > 1e9 && first * unit.size < 4e9; });
    const bool may_be_days = first > 30'000 && first < 60'000;  // a spreadsheet's dates, from 1982 to 2064
    const bool is_plain = !column.is_whole && is_bare_time(column) && !may_be_days;
    const Unit unit = unix_time == fractions.end() ? fractions[0] : *unix_time;
    if (unix_time == fractions.end() ? !is_plain : unit.size != 1)
        warn(fmt::format("The time has no unit, and is taken to be in {}; otherwise give --time-unit{}.",
                         unit.name, may_be_days ? ", which is d for a spreadsheet's dates" : ""));
    return unit.size;
}

}  // namespace

bool is_counter(std::span<const ColumnFacts> columns, std::size_t n) {
    const ColumnFacts& column = columns[n];
    return column.counts && !column.title.unit && columns.size() > 1 &&
           (n == 0 || is_among(column.title.name,
                               {"x", "index", "sample", "n", "no", "nr", "row", "#", "record", "scan"}));
}

TimeColumn find_time(const io::TableReader& table, std::span<const ColumnFacts> columns,
                     const io::RecordingLayout& layout, const Source& source,
                     std::optional<double> known_rate, const Warn& warn) {
    TimeColumn time = choose_column(table, columns, source);
    if (time.claim == Claim::stamps) read_stamps(table, columns, source, time);
    if (time.claim == Claim::none || time.claim == Claim::stamps) return time;
    if (source.time_unit)
        return {.claim = std::max(time.claim, Claim::titled),
                .columns = time.columns,
                .seconds = *source.time_unit};

    const ColumnFacts& column = columns[time.columns[0]];
    std::optional<io::Measure> unit = column.title.unit;
    if (!unit && column.title.unknown_unit.empty()) unit = io::time_unit_in(column.written);
    if (!unit && column.counts && (known_rate || time.claim == Claim::counter)) time.claim = Claim::counter;
    if (time.claim == Claim::counter && !unit) return time;
    if (!unit) unit = stated_time_unit(layout);
    const std::string strange = unit ? unit->base : column.title.unknown_unit;
    if ((!strange.empty() && strange != "s") ||
        (!unit && is_among(column.title.name, {"date", "datum", "month", "week"}))) {
        table.fail_at_header(fmt::format(
            "the unit of the time \"{}\" is not known; give it with --time-unit, or give --time none",
            abridged(column.written)));
    }
    if (unit) time.claim = std::max(time.claim, Claim::titled);
    time.seconds = unit ? unit->size : guess_unit(column, known_rate, warn);
    const bool fits_rate =
        !known_rate || std::abs(column.mean_step() * time.seconds * *known_rate - 1) < 0.05;
    if (time.claim == Claim::rising && !fits_rate)
        table.fail(
            "the first column rises, but not at the sample rate; give --time 1 if it is a time, or --time "
            "none");
    return time;
}

}  // namespace undula::spectrum
