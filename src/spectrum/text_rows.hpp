// The rows of a text file, read once and kept as numbers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "spectrum/channel_columns.hpp"
#include "spectrum/clock.hpp"

namespace undula::spectrum {

struct TextRows {
    /// Rows under one heading, such as a step of a simulation. Time starts again with each.
    struct Block {
        std::string heading;
        Index first = 0;
        Index count = 0;
        std::size_t line = 0;
        Steps steps;
    };

    std::shared_ptr<Spool> values = std::make_shared<Spool>();  ///< Row after row, in base units.
    Spool times;                                                ///< In seconds, or in samples for a counter.
    std::vector<Block> blocks;
    PrintedDigits digits;   ///< Of the time, as it was written.
    bool has_time = false;  ///< Not if it runs backwards, which only a given rate excuses.
};

/// Throws InputError at the first row that will not do.
TextRows read_rows(io::RecordingTable& table, const TimeColumn& time, std::span<const ChannelColumn> channels,
                   const Source& source, const Reading& reading);

}  // namespace undula::spectrum
