#include "io/recording_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/host.hpp"
#include "core/text.hpp"
#include "io/quantity.hpp"

namespace undula::io {
namespace {

constexpr TableReader::Cures cures{.line = "choose the rows with --lines A:B, or start any other line with #",
                                   .value = "; choose other rows with --lines A:B, or other --channels",
                                   .mark = "give --decimal point or --decimal comma"};

/// What one thread parses at a time stays in its cache.
constexpr std::size_t part_bytes = 64 << 10;

}  // namespace

RecordingTable::RecordingTable(const TextSource& source, const TableHints& hints)
    : reader_(source, hints.lines, cures,
              [&](const TextLines& file, const auto& lines, std::optional<char> declared) {
                  if (file.count() == 0) file.fail(0, "the file is empty");
                  TableHints known = hints;
                  if (!known.separator) known.separator = declared;
                  layout_ = find_recording_layout(file, lines, known);
                  for (const TextLine& line : lines) {
                      if (line.number < layout_.table.first_row && is_heading(line)) heading_ = line;
                  }
                  return layout_.table;
              }) {}

std::vector<Cells> RecordingTable::preview(std::size_t max_columns) const {
    const std::vector<std::size_t>& places = layout_.table.places;
    std::vector<Cells> columns(places.size());
    for (const TextLine& line : reader_.ahead()) {
        const SplitLine row(line.number, line.text, layout_.table.separator);
        if (row.is_comment || !starts_like_number(row[places[0]])) continue;
        for (std::size_t n = 0; n < std::min(places.size(), max_columns); ++n) {
            if (!row[places[n]].empty()) columns[n].emplace_back(row[places[n]]);
        }
    }
    return columns;
}

bool RecordingTable::is_heading(const TextLine& line) const {
    const std::string_view word = std::string_view(layout_.heading).substr(0, layout_.heading.find(' '));
    return !word.empty() && trimmed(line.text).starts_with(word);
}

/// Words may be a heading, the header once more, or a footer. Between rows, others could be a lost sample.
bool RecordingTable::is_row() {
    const TextLine& line = reader_.current();
    if (const std::string& first = reader_.text(0); !starts_like_number(first)) {
        if (is_heading(line)) heading_ = line;
        if (heading_.number == line.number || std::ranges::count(layout_.preamble, line.text) > 0)
            return false;
        const bool has_values = std::ranges::any_of(
            layout_.table.places, [&](std::size_t place) { return !reader_.cell(place).empty(); });
        if (first.empty() ? !has_values : !resembles_number(first)) {
            if (footer_.number == 0) footer_ = line;
            return false;
        }
    }
    if (footer_.number == 0) return true;
    reader_.fail_at(footer_.number, fmt::format("\"{}\" stands between the rows, and is not one; {}",
                                                abridged(footer_.text), cures.line));
}

void RecordingTable::check_other_places() {
    const auto has_number = [&](std::size_t place) {
        return !reader_.cell(place).empty() && parse_number(reader_.cell(place));
    };
    if (!layout_.has_title_beyond && has_number(layout_.table.places.back() + 1))
        reader_.refuse_cell_count(true);
    for (const auto& [place, title] : layout_.idle) {
        if (has_number(place)) latecomers_.push_back({reader_.line(), title});
    }
    std::erase_if(layout_.idle, [&](const auto& idle) { return has_number(idle.first); });
}

bool RecordingTable::next() {
    while (reader_.next_cells()) {
        if (!is_row()) continue;
        check_other_places();
        reader_.accept_row(0);
        return true;
    }
    return false;
}

double RecordingTable::number(std::size_t column) const {
    if (layout_.kinds[column] != CellKind::quantity) return reader_.number(column);
    const std::string& cell = reader_.text(column);
    const std::string& base = layout_.table.units[column];
    Quantity quantity = split_quantity(cell).value_or(Quantity{.digits = cell});
    if (!quantity.unit) quantity.unit = parse_unit(reader_.cell(layout_.table.places[column] + 1));
    const double value = reader_.number_in(column, quantity.digits);
    if (quantity.unit && quantity.unit->base == base) return value * quantity.unit->size;
    if (value != 0)
        reader_.refuse_cell(column, fmt::format("but the other rows have a unit such as {}", base));
    return 0;
}

std::optional<PlainFormat> RecordingTable::plain_format(std::span<const std::size_t> columns) const {
    const std::vector<std::size_t>& places = layout_.table.places;
    PlainFormat format{.separator = layout_.table.separator, .decimal_mark = reader_.decimal_mark()};
    const auto set = [&](std::size_t place, int slot) {
        format.slots.resize(std::max(format.slots.size(), place + 1), PlainFormat::ignored);
        return std::exchange(format.slots[place], slot) == PlainFormat::ignored;
    };
    if (!layout_.has_title_beyond) set(places.back() + 1, PlainFormat::no_number);
    for (const auto& [place, title] : layout_.idle) set(place, PlainFormat::no_number);
    for (const std::size_t column : columns) {
        const CellKind kind = layout_.kinds[column];
        const int slot = kind == CellKind::stamp ? PlainFormat::stamp : static_cast<int>(format.width++);
        if (kind == CellKind::quantity || !set(places[column], slot)) return {};
    }
    return format;
}

/// One thread consumes the last stretch while the others parse the next, and then joins them. Stretches grow,
/// so little is wasted if the lines are seldom plain.
void RecordingTable::take_plain(std::span<const std::size_t> columns, int threads,
                                const std::function<void(const PlainRows&)>& consume,
                                const std::function<void()>& on_progress) {
    if (pause_-- > 0) return;
    pause_ = 64;
    const std::optional<PlainFormat> format = footer_.number == 0 ? plain_format(columns) : std::nullopt;
    if (!format) return;
    std::vector<PlainRows> parts;
    std::vector<PlainRows> parsed;
    bool goes_on = true;
    for (std::size_t stretch = part_bytes / 4; goes_on;
         stretch = std::min(2 * stretch, 8 * part_bytes * threads)) {
        const std::string_view text = reader_.peek(stretch);
        const std::size_t count = ceil_div(text.size(), part_bytes);
        const auto cut = [&](std::size_t n) {
            return n == 0 ? 0 : text.rfind('\n', n * text.size() / count - 1) + 1;
        };
        parts.resize(count);
        std::atomic<std::size_t> next = 0;
        parallel_for(threads, count > 1 ? threads : 1, [&](Index worker, int) {
            if (worker == 0) std::ranges::for_each(parsed, consume);
            for (std::size_t n = next++; n < count; n = next++)
                read_plain(text.substr(cut(n), cut(n + 1) - cut(n)), *format, parts[n]);
        });
        std::size_t bytes = 0;
        std::size_t rows = 0;
        std::size_t good = 0;
        for (; good < count && bytes == cut(good) && parts[good].count > 0; ++good) {
            parts[good].first_line = reader_.lines_read() + rows + 1;
            bytes += parts[good].bytes;
            rows += parts[good].count;
        }
        goes_on = rows > 0 && bytes == cut(count);
        reader_.skip(bytes, rows);
        parts.resize(good);
        std::swap(parts, parsed);
        on_progress();
    }
    std::ranges::for_each(parsed, consume);
}

}  // namespace undula::io
