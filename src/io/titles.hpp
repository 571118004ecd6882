// What the words of a text table mean: titles, units and labels.
#pragma once

#include "io/cells.hpp"

namespace undula::io {

/// As `split_cells`, without empty cells, and with a unit kept to its title: "x [m] y [m]" has two.
Cells split_titles(std::string_view line, char separator);

/// Whether the cell labels a row as, for example, the total of the others.
bool is_summary(std::string_view cell);
/// Such as "x" or "t [s]".
bool are_mostly_symbols(const Cells& cells);
/// Whether the line can stand between a header and its rows: a row of units, or a rule of dashes.
bool is_decoration(std::string_view line);
/// In lower case and without its unit.
std::string bare_title(std::string_view title);
/// What follows the bare title, in lower case and without brackets: "kev" of "Energy (keV)".
std::string unit_of(std::string_view title);

}  // namespace undula::io
