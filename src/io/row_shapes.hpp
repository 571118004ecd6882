// A recording's rows are the run of lines that have one shape: numbers, stamps and words in the same places.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/cells.hpp"
#include "io/text_lines.hpp"

namespace undula::io {

/// The one that leaves the most digits in numbers and stamps, over the last of `lines`.
char choose_separator(const std::deque<TextLine>& lines, char decimal_mark);

struct Body {
    std::vector<std::size_t> places;  ///< Of its numbers and stamps.
    std::size_t first = 0;            ///< Among the lines.
    std::size_t anchor = 0;           ///< A row that is surely whole.
    std::vector<SplitLine> rows;
};

/// The shape is the commonest from `first_line` on, where bare rows count more than settings. Rows before
/// that line count for `first`, but are not among `rows`. Nothing if no line has a number.
std::optional<Body> find_body(std::span<const SplitLine> lines, char separator, std::size_t first_line);

/// A number, also with a unit or with separators between its thousands.
bool is_measurement(std::string_view cell);

}  // namespace undula::io
