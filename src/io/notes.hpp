// The settings that an instrument writes above or beside its table.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/cells.hpp"

namespace undula::io {

/// Words, and what follows them: "Rate,5,kHz", "rate: 5 kHz", "rate = 5", or "Rate" with "5" below it.
struct Note {
    std::size_t line = 0;
    std::string key;
    Cells values;  ///< The next few, none empty, up to another key that has : or = after it.
};

/// "CH1" or "Channel", which may stand before a channel's value.
bool is_channel_label(std::string_view word);

/// All that could be a note in these lines, which were split at `separator`.
std::vector<Note> find_notes(std::span<const SplitLine> lines, char separator);

}  // namespace undula::io
