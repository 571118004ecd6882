// What the settings around a table say of its sampling, its units and its channels.
#pragma once

#include <optional>

#include "io/quantity.hpp"
#include "io/recording_layout.hpp"

namespace undula::spectrum {

struct StatedRate {
    std::optional<double> rate;
    std::size_t line = 0;
    std::string doubt;  ///< Why there is no rate, though that line speaks of one.
};

/// From a rate or an interval.
StatedRate stated_rate(const io::RecordingLayout& layout);

std::optional<io::Measure> stated_time_unit(const io::RecordingLayout& layout);
/// In the order of the file, which may or may not be one for each channel.
std::vector<io::Measure> stated_sample_units(const io::RecordingLayout& layout);
io::Cells stated_names(const io::RecordingLayout& layout);

}  // namespace undula::spectrum
