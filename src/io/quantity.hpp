// Units as instruments and people write them, in cells and in titles.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace undula::io {

/// A unit as a multiple of its base: "mV" is 0.001 of "V". Rates such as "MSa/s" have the base "Hz".
struct Measure {
    std::string base;
    double size = 1;
};

/// A symbol or a word, with any prefix and in any brackets: "(mV)", "µs", "Second", "kilohertz".
std::optional<Measure> parse_unit(std::string_view text);

struct Quantity {
    std::string_view digits;
    std::optional<Measure> unit;
};

/// A number, alone or followed by a unit.
std::optional<Quantity> split_quantity(std::string_view cell);

struct Title {
    std::string name;  ///< Without the unit, if that is known and leaves a name.
    std::optional<Measure> unit;
    std::string unknown_unit;  ///< What stands in brackets, if that is no known unit.
};

/// For "t (ms)", "t [ms]", "t / ms", "t in ms", "t_ms" and "ms". "Channel A" and "V(out)" are whole names.
Title split_title(std::string_view title);

/// Whether it has a word for time, in one of several languages, or is "t".
bool names_time(std::string_view title);
/// The same as `split_title`, for a title that is known to be a time's. Any unit of time in it then counts,
/// as in "TimeMs" or "Time..ms.", and "millis" is one.
std::optional<Measure> time_unit_in(std::string_view title);

}  // namespace undula::io
