// What the header and the first rows of a table show of each column.
#pragma once

#include <vector>

#include "io/quantity.hpp"
#include "io/recording_table.hpp"
#include "io/stamp.hpp"

namespace undula::spectrum {

struct ColumnFacts {
    std::string written;  ///< The title as it stands.
    io::Title title;      ///< With the unit from a row of them, if there is one.
    std::vector<double> values;
    std::vector<io::Stamp> stamps;  ///< In place of the values, if it has such.
    bool is_stamp = false;
    bool is_whole = true;
    bool counts = false;  ///< Up by one, but for a few rows.
    bool rises = false;   ///< But for a few rows.
    bool ever_falls = false;

    bool has_time_unit() const { return title.unit && title.unit->base == "s"; }
    bool is_called_time() const { return has_time_unit() || (!title.unit && io::names_time(title.name)); }
    double mean_step() const {
        return values.size() < 2 ? 0 : (values.back() - values[0]) / static_cast<double>(values.size() - 1);
    }
};

/// Of a very wide table, only the first columns have their rows looked at.
std::vector<ColumnFacts> examine_columns(const io::RecordingTable& table);

}  // namespace undula::spectrum
