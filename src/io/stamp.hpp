// Dates and times of day, as loggers and spreadsheets write them.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace undula::io {

/// "2024-03-01", "1.3.2024" or "3/1/24"; "13:05:02.25" or "1:05:02 PM"; or both, with any offset from UTC.
struct Stamp {
    /// Days since 1970 if the day stands before the month, and if after. Each is there if it is a real date.
    std::array<std::optional<int>, 2> days;
    double seconds = 0;         ///< Since midnight. Of a clock of two fields, the second counts as seconds.
    int fields = 0;             ///< Of the clock.
    double resolution = 86400;  ///< The seconds in its last digit.

    bool has_date() const { return days[0] || days[1]; }
};

std::optional<Stamp> parse_stamp(std::string_view cell);

/// Turns the stamps of one row after another into seconds since the start of the first day.
class Calendar {
public:
    Calendar() = default;
    /// The order of day and month is the one that makes the `first` dates real, and their steps most alike.
    /// While they leave it open, a date is the nearer one ahead.
    explicit Calendar(std::span<const Stamp> first);

    /// A clock without a date may pass midnight.
    double seconds_at(const Stamp& stamp);

private:
    std::array<bool, 2> orders_{true, true};
    std::optional<Stamp> last_;
    double origin_ = 0;
};

}  // namespace undula::io
