// Which column of a table is its time, and in what unit.
#pragma once

#include <cstdint>

#include "spectrum/column_facts.hpp"
#include "spectrum/recording.hpp"

namespace undula::spectrum {

/// What speaks for a column as the time, from the weakest to the strongest.
enum class Claim : std::uint8_t {
    none,
    counter,  ///< It numbers the samples.
    rising,   ///< It comes first, and rises.
    titled,
    stamps,  ///< Dates and times of day.
    elapsed  ///< Titled, and never falling. It is often finer than stamps beside it.
};

struct TimeColumn {
    Claim claim = Claim::none;
    std::vector<std::size_t> columns;  ///< Two for a date and a time of day.
    double seconds = 1;                ///< In one of its units.
    io::Calendar calendar;

    bool gives_rate() const { return claim > Claim::counter; }
};

bool is_counter(std::span<const ColumnFacts> columns, std::size_t n);

/// `known_rate` is from the user or from a setting. Throws InputError.
TimeColumn find_time(const io::TableReader& table, std::span<const ColumnFacts> columns,
                     const io::RecordingLayout& layout, const Source& source,
                     std::optional<double> known_rate, const Warn& warn);

}  // namespace undula::spectrum
