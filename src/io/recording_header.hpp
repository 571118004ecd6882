// The titles and units above a recording's rows.
#pragma once

#include "io/row_shapes.hpp"

namespace undula::io {

struct RecordingHeader {
    const SplitLine* line = nullptr;  ///< Of the titles, or else of the units.
    Cells titles;                     ///< One for each column, as are the units. Any may be empty.
    Cells units;
    std::string heading;  ///< A line between these and the first row, such as the name of a step.
};

/// From the few lines above the body. Throws InputError if one has units but does not fit the columns.
RecordingHeader find_header(const TextLines& file, std::span<const SplitLine> lines, const Body& body,
                            char separator);

}  // namespace undula::io
