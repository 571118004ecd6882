#include "cli/display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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
        if (key == "value") return fmt::format("{:.15g}", value.number());
        if (key == "seconds" || key.starts_with("ms_") || key.find("_per_s") != std::string::npos ||
            key.starts_with("points_per_") || key.starts_with("steps_per_") || key.ends_with("_drift") ||
            key == "error" || key == "residual" || key == "virial")
            return fmt::format("{:.{}g}", value.number(), value.number() >= 999.5 ? 4 : 3);
        return fmt::format("{:.10g}", value.number() + 0.0);  // no "-0"
    }
    if (!value.is_list()) return to_json(value);
    if (!value.list().empty() && value.list().front().is_list())
        return fmt::format("{} by {} values", value.list().size(), value.list().front().list().size());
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

/// One of the two may go on where the other ends.
bool same_keys(const Value& a, const Value& b) {
    if (!a.is_table() || !b.is_table() || a.table().empty() || b.table().empty()) return false;
    const auto is_alike = [](const Value::Entry& x, const Value::Entry& y) {
        return x.key == y.key && (x.value.is_table() ? same_keys(x.value, y.value) : !y.value.is_table());
    };
    const auto [in_a, in_b] = std::ranges::mismatch(a.table(), b.table(), is_alike);
    return in_a == a.table().end() || in_b == b.table().end();
}

/// Sections as the columns of one table, or many as its rows, without the keys for which they hold nothing.
std::string side_by_side(const std::string& title, std::span<const Value::Entry> sections) {
    std::vector<Line> lines{Line(sections.size() + 1, title)};
    for (std::size_t n = 0; n < sections.size(); ++n) {
        std::vector<Line> column;
        flatten(sections[n].value, "", column);
        lines[0][n + 1] = sections[n].key;
        for (const Line& entry : column) {
            auto line = std::ranges::find(lines.begin() + 1, lines.end(), entry[0],
                                          [](const Line& l) { return l[0]; });
            if (line == lines.end()) line = lines.insert(line, Line(sections.size() + 1, "-"));
            line->front() = entry[0];
            line->at(n + 1) = entry[1];
        }
    }
    std::erase_if(lines, [](const Line& line) {
        return std::all_of(line.begin() + 1, line.end(),
                           [](const std::string& text) { return text == "0" || text == "-"; });
    });
    if (sections.size() <= 8) return aligned(lines);
    std::vector<Line> turned(sections.size() + 1);
    for (const Line& line : lines) {
        for (std::size_t n = 0; n < line.size(); ++n) turned[n].push_back(line[n]);
    }
    return aligned(turned);
}

/// Adds the entry to `series` if it is a list of numbers as long as theirs, or a table of nothing else.
bool join_series(const Value::Entry& entry, Value::Table& series) {
    const Value::Table members = entry.value.is_table() ? entry.value.table() : Value::Table{entry};
    const auto fits = [&](const Value::Entry& member) {
        const Value& model = (series.empty() ? member : series.front()).value;
        return member.value.is_list() && !member.value.list().empty() &&
               member.value.list().front().is_number() && member.value.list().size() == model.list().size();
    };
    if (members.empty() || !std::ranges::all_of(members, fits)) return false;
    series.insert(series.end(), members.begin(), members.end());
    return true;
}

/// In blocks that fit a terminal, each of which repeats the first column.
std::string as_columns(const Value::Table& series) {
    constexpr std::size_t max_rows = 12;
    constexpr std::size_t max_columns = 7;
    const std::size_t rows = series.front().value.list().size();
    const std::size_t shown = std::min(rows, max_rows);
    std::string text;
    for (std::size_t first = 1; first < series.size(); first += max_columns) {
        std::vector<Line> lines(shown + 1);
        for (std::size_t n = 0; n < std::min(first + max_columns, series.size());
             n = std::max(n + 1, first)) {
            lines[0].push_back(series[n].key);
            for (std::size_t row = 0; row < shown; ++row) {
                const Value& value = series[n].value.list()[shown == 1 ? 0 : row * (rows - 1) / (shown - 1)];
                lines[row + 1].push_back(value.is_number() ? fmt::format("{:.8g}", value.number()) : "-");
            }
        }
        text += "\n" + aligned(lines);
    }
    return text + (rows > shown ? fmt::format("({} of {} rows)\n", shown, rows) : "");
}

bool is_list_of_tables(const Value& value) {
    return value.is_list() && !value.list().empty() && value.list().front().is_table();
}

/// A line for each of the first few tables. What has more structure than a plain list, or more numbers than
/// `longest`, is left to the files.
std::string as_rows(const std::string& name, const Value::List& tables, std::size_t longest) {
    constexpr std::size_t most = 10;
    std::vector<Line> lines{{name}};
    for (std::size_t n = 0; n < std::min(tables.size(), most); ++n) {
        lines.push_back({std::to_string(n)});
        for (const auto& [key, model] : tables.front().table()) {
            const Value& first = model.is_list() && !model.list().empty() ? model.list().front() : model;
            if (first.is_list() || first.is_table() ||
                (model.is_list() && !first.is_text() && model.list().size() > longest))
                continue;
            if (n == 0) lines.front().push_back(key);
            lines.back().push_back(cell(key, tables[n].at(key)));
        }
    }
    return aligned(lines) + (tables.size() > most ? fmt::format("and {} more\n", tables.size() - most) : "");
}

/// The lists of tables that the first few of `tables` hold, such as each channel's peaks.
std::string inner_rows(const Value::List& tables) {
    std::string text;
    for (const Value& table : std::span(tables).first(std::min<std::size_t>(tables.size(), 4))) {
        for (const auto& [key, value] : table.table()) {
            if (!is_list_of_tables(value) || !table.find("name")) continue;
            text += "\n" + as_rows(fmt::format("{} of {}", key, abridged(table.at("name").text())),
                                   value.list(), SIZE_MAX);
        }
    }
    return text;
}

/// Tables with tables inside are too wide for a line each, so a few of them stand side by side.
std::string as_list(const std::string& name, const Value::List& tables) {
    const bool is_nested =
        std::ranges::any_of(tables.front().table(), &Value::is_table, &Value::Entry::value);
    if (!is_nested || tables.size() > 3)
        return as_rows(name, tables, is_nested ? 4 : SIZE_MAX) + inner_rows(tables);
    Value::Table sections;
    for (const Value& table : tables) sections.push_back({std::to_string(sections.size()), table});
    return side_by_side(name, sections);
}

/// Input for another program, to be copied as it stands.
std::string as_lines(const std::string& name, const Value::List& lines) {
    constexpr std::size_t most = 30;
    std::string text = name + "\n";
    for (std::size_t n = 0; n < std::min(lines.size(), most); ++n) text += "  " + lines[n].text() + "\n";
    return text + (lines.size() > most ? fmt::format("and {} more\n", lines.size() - most) : "");
}

/// Single values go to `plain`, and whatever makes a table of its own to `blocks`.
void arrange(const Value& table, const std::string& path, std::vector<Line>& plain, std::string& blocks) {
    const std::span<const Value::Entry> entries = table.table();
    const std::string prefix = path.empty() ? "" : path + ".";
    for (std::size_t n = 0, end = 0; n < entries.size(); n = end) {
        Value::Table series;
        for (end = n; path.empty() && end < entries.size() && join_series(entries[end], series);) ++end;
        if (series.size() > 1) {
            blocks += as_columns(series);
            continue;
        }
        const auto& [key, value] = entries[n];
        for (end = n + 1; end < entries.size() && same_keys(value, entries[end].value);) ++end;
        if (end > n + 1) {
            const std::string block = side_by_side(path, entries.subspan(n, end - n));
            if (std::ranges::count(block, '\n') > 1) blocks += "\n" + block;
        } else if (is_list_of_tables(value)) {
            blocks += "\n" + as_list(prefix + key, value.list());
        } else if (key == "commands" && value.is_list()) {
            blocks += "\n" + as_lines(prefix + key, value.list());
        } else if (value.is_table()) {
            arrange(value, prefix + key, plain, blocks);
        } else {
            plain.push_back({prefix + key, cell(key, value)});
        }
    }
}

}  // namespace

std::string tabulate(const Value& summary) {
    std::vector<Line> plain;
    std::string blocks;
    arrange(summary, "", plain, blocks);
    // Warnings and errors have gone to standard error already.
    std::erase_if(plain, [&](const Line& line) {
        return line[1] == "-" || line[0] == "warnings" || line[0] == "failure" || line[0] == "format_version";
    });
    return aligned(plain) + blocks;
}

std::string excerpt(const Table& table) {
    Value::Table series;
    for (const auto& [name, unit, values] : table.columns) {
        if (std::ranges::any_of(values, [&](double value) { return std::abs(value - values.front()) > 0; }))
            series.push_back({fmt::format("{} [{}]", name, unit), values});
    }
    return series.empty() ? "" : as_columns(series);
}

}  // namespace undula::cli
