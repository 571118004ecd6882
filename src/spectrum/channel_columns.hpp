// Which columns of a table are channels, with their names and units.
#pragma once

#include "spectrum/time_column.hpp"

namespace undula::spectrum {

struct ChannelColumn {
    std::size_t column;
    Channel channel;
    double scale;  ///< To the base unit.
};

/// Those that the source names, or else all but the clocks and counters. Throws InputError.
std::vector<ChannelColumn> find_channels(const io::TableReader& table, std::span<const ColumnFacts> columns,
                                         const io::RecordingLayout& layout, const Source& source,
                                         const TimeColumn& time, const Warn& warn);

}  // namespace undula::spectrum
