#include "spectrum/column_facts.hpp"

#include <cmath>

#include "core/portable.hpp"
#include "core/text.hpp"

namespace undula::spectrum {
namespace {

/// A header of one line that begins with no unit of time may be names that only resemble units.
bool has_row_of_units(const io::TableLayout& table) {
    const std::optional<io::Measure> first = io::parse_unit(table.units[0]);
    return table.titles != table.units || (first && first->base == "s");
}

io::Title title_of(const io::TableLayout& table, std::size_t column) {
    const std::string& written = table.titles[column];
    const std::string& below = table.units[column];
    io::Title title = io::split_title(written);
    if (const auto unit = io::parse_unit(below); unit && (unit->size == 1 || has_row_of_units(table)))
        return {.name = title.name, .unit = unit};
    const bool is_label = below == "-" || lower_case(below) == "value" ||
                          lower_case(below).starts_with("unit") || below == written;
    if (title.unit || below.empty() || is_label) return title;
    const std::string inside = io::split_title(below).unknown_unit;
    title.unknown_unit = inside.empty() ? below : inside;
    return title;
}

void examine_values(ColumnFacts& column) {
    const std::vector<double>& values = column.values;
    Index ones = 0;
    Index falls = 0;
    Index rises = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
        const double step = row == 0 ? 0 : values[row] - values[row - 1];
        column.is_whole &= values[row] == std::round(values[row]);
        ones += step == 1;
        falls += step < 0;
        rises += step > 0;
    }
    column.counts = column.is_whole && ones > 0 && 4 * ones >= 3 * (std::ssize(values) - 1) && falls <= 1;
    column.rises = rises > 4 * falls && (falls == 0 || 2 * rises > std::ssize(values));
    column.ever_falls = falls > 0;
}

}  // namespace

std::vector<ColumnFacts> examine_columns(const io::RecordingTable& table) {
    const io::RecordingLayout& layout = table.layout();
    std::vector<ColumnFacts> columns;
    for (const io::Cells& cells : table.preview(64)) {
        const std::size_t n = columns.size();
        ColumnFacts& column =
            columns.emplace_back(ColumnFacts{.written = layout.table.titles[n],
                                             .title = title_of(layout.table, n),
                                             .is_stamp = layout.kinds[n] == io::CellKind::stamp});
        for (const std::string& cell : cells) {
            if (const auto stamp = column.is_stamp ? io::parse_stamp(cell) : std::nullopt)
                column.stamps.push_back(*stamp);
            if (const auto quantity = io::split_quantity(cell))
                column.values.push_back(io::parse_number(quantity->digits).value_or(0) *
                                        (quantity->unit ? quantity->unit->size : 1));
        }
        examine_values(column);
    }
    return columns;
}

}  // namespace undula::spectrum
