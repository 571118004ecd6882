// Finds the samples in a file from an instrument, among whatever else it writes.
#pragma once

#include <cstdint>

#include "io/notes.hpp"
#include "io/table_layout.hpp"

namespace undula::io {

/// What a user says of a recording, where its structure leaves doubt.
struct TableHints {
    std::optional<char> separator;
    char decimal_mark = 0;
    LineRange lines;
};

/// A quantity has its unit in its cell or in the next, and the prefix may change from row to row.
enum class CellKind : std::uint8_t { number, quantity, stamp };

struct RecordingLayout {
    /// Its columns are those of numbers and stamps alone. Each has a title and a unit, which may be empty.
    TableLayout table;
    std::vector<CellKind> kinds;
    /// Places with a title, but without numbers in the first rows.
    std::vector<std::pair<std::size_t, std::string>> idle;
    bool has_title_beyond = false;  ///< Whether a number after the last column is expected.
    std::vector<std::string> preamble;
    std::string heading;  ///< A line between the header and the first row.
    std::vector<Note> notes;
};

/// Throws InputError if there is no table in `lines`, or more than one way to read it.
RecordingLayout find_recording_layout(const TextLines& file, const std::deque<TextLine>& lines,
                                      const TableHints& hints);

}  // namespace undula::io
