#include "cli/display.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <vector>

#include "core/text.hpp"

namespace undula::cli {
namespace {

using Line = std::vector<std::string>;

std::string cell(const std::string& key, const Value& value) {
    if (value.is_null()) return "-";
    if (value.is_text()) return value.text();
    if (value.is_number() && key.ends_with("_bytes")) return describe_bytes(value.number());
    if (value.is_number() && !value.is_integer()) {
        if (key == "seconds" || key.starts_with("ms_") || key.find("_per_") != std::string::npos ||
            key.ends_with("_drift"))
            return fmt::format("{:.{}g}", value.number(), value.number() >= 999.5 ? 4 : 3);
        return fmt::format("{:.10g}", value.number() + 0.0);  // no "-0"
    }
    if (!value.is_list()) return to_json(value);
    if (value.list().size() > 8) return fmt::format("{} values", value.list().size());
    std::string text;
    for (const Value& item : value.list()) {
        text += (text.empty() ? "" : ", ") +
                (item.is_number() ? fmt::format("{:.6g}", item.number()) : cell(key, item));
    }
    return text.empty() ? "-" : text;
}

/// One line for each value in `table`.
void flatten(const Value& table, const std::string& prefix, std::vector<Line>& lines) {
    for (const auto& [key, value] : table.table()) {
        if (value.is_table()) {
            flatten(value, prefix + key + ".", lines);
        } else {
            lines.push_back({prefix + key, cell(key, value)});
        }
    }
}

std::string aligned(const std::vector<Line>& lines) {
    std::vector<std::size_t> widths;
    for (const Line& line : lines) {
        widths.resize(std::max(widths.size(), line.size()));
        for (std::size_t n = 0; n + 1 < line.size(); ++n) widths[n] = std::max(widths[n], line[n].size());
    }
    std::string text;
    for (const Line& line : lines) {
        for (std::size_t n = 0; n + 1 < line.size(); ++n) text += fmt::format("{:{}}  ", line[n], widths[n]);
        text += line.back() + "\n";
    }
    return text;
}

bool same_keys(const Value& a, const Value& b) {
    return a.is_table() && b.is_table() &&
           std::ranges::equal(a.table(), b.table(), {}, &Value::Entry::key, &Value::Entry::key);
}

/// Sections as the columns of one table, without the lines on which they hold nothing.
std::vector<Line> side_by_side(std::span<const Value::Entry> sections) {
    std::vector<Line> lines{{""}};
    for (const auto& [name, section] : sections) {
        std::vector<Line> column;
        flatten(section, "", column);
        lines.resize(column.size() + 1);
        lines[0].push_back(name);
        for (std::size_t n = 0; n < column.size(); ++n) {
            if (lines[n + 1].empty()) lines[n + 1].push_back(column[n][0]);
            lines[n + 1].push_back(column[n][1]);
        }
    }
    std::erase_if(lines, [](const Line& line) {
        return std::all_of(line.begin() + 1, line.end(),
                           [](const std::string& text) { return text == "0" || text == "-"; });
    });
    return lines;
}

bool is_list_of_tables(const Value& value) {
    return value.is_list() && !value.list().empty() && value.list().front().is_table();
}

/// A line for each of the first few tables. What has more structure than a list of numbers is left to the
/// files.
std::string as_rows(const std::string& name, const Value::List& tables) {
    constexpr std::size_t most = 10;
    std::vector<Line> lines{{name}};
    for (std::size_t n = 0; n < std::min(tables.size(), most); ++n) {
        lines.push_back({std::to_string(n)});
        for (const auto& [key, value] : tables[n].table()) {
            if (value.is_list() && (value.list().empty() || !value.list().front().is_number())) continue;
            if (n == 0) lines.front().push_back(key);
            lines.back().push_back(cell(key, value));
        }
    }
    return aligned(lines) + (tables.size() > most ? fmt::format("and {} more\n", tables.size() - most) : "");
}

}  // namespace

std::string tabulate(const Value& summary) {
    const std::span<const Value::Entry> entries = summary.table();
    std::vector<Line> plain;
    std::string compared;
    for (std::size_t n = 0, end = 0; n < entries.size(); n = end) {
        for (end = n + 1; end < entries.size() && same_keys(entries[n].value, entries[end].value);) ++end;
        if (end > n + 1) {
            compared += "\n" + aligned(side_by_side(entries.subspan(n, end - n)));
        } else if (is_list_of_tables(entries[n].value)) {
            compared += "\n" + as_rows(entries[n].key, entries[n].value.list());
        } else {
            flatten(Value::Table{entries[n]}, "", plain);
        }
    }
    // Warnings and errors have gone to standard error already.
    std::erase_if(plain, [](const Line& line) {
        return line[1] == "-" || line[0] == "warnings" || line[0] == "error" || line[0] == "format_version";
    });
    return aligned(plain) + compared;
}

ProgressLine::ProgressLine() : terminal_(isatty(STDERR_FILENO) != 0), due_(terminal_ ? 0.5 : 2) {}

void ProgressLine::show(const Progress& progress) {
    if (progress.seconds < due_ || progress.done == 0 || progress.done == progress.total) return;
    due_ = progress.seconds + (terminal_ ? 0.2 : std::min(progress.seconds, 60.0));
    const auto done = static_cast<double>(progress.done);
    const auto total = static_cast<double>(progress.total);
    const double rate = done / progress.seconds;
    const std::string line = fmt::format(
        "{} {} of {} ({:.0f} %), {:.{}f} {}s/s, {} left", progress.unit, progress.done, progress.total,
        100 * done / total, rate, rate < 10 ? 2 : 0, progress.unit, describe_seconds((total - done) / rate));
    std::fputs((terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
    visible_ = terminal_;
}

void ProgressLine::clear() {
    if (visible_) std::fputs("\r\033[K", stderr);
    visible_ = false;
}

}  // namespace undula::cli
