#include "io/table.hpp"

#include <fmt/compile.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace undula::io {

void append(Table& table, const Row& row) {
    if (table.columns.empty()) {
        for (const Cell& cell : row)
            table.columns.push_back({.name = cell.name, .unit = cell.unit, .values = {}});
    }
    for (std::size_t n = 0; n < row.size(); ++n) table.columns[n].values.push_back(row[n].value);
}

CsvFile::CsvFile(std::filesystem::path path, const Table& table) : path_(std::move(path)), out_(path_) {
    for (const Column& column : table.columns) {
        out_ << column.name << " [" << column.unit << (&column == &table.columns.back() ? "]\n" : "],");
    }
}

void CsvFile::write(const Table& table, std::size_t first) {
    fmt::memory_buffer line;
    for (std::size_t row = first; row < table.columns.front().values.size(); ++row) {
        line.clear();
        for (const Column& column : table.columns)
            fmt::format_to(fmt::appender(line), FMT_COMPILE("{},"), column.values[row]);
        line[line.size() - 1] = '\n';
        out_.write(line.data(), static_cast<std::streamsize>(line.size()));
    }
    if (!out_.flush()) {
        throw RunError(
            fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
    }
}

}  // namespace undula::io
