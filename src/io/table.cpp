#include "io/table.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cerrno>
#include <iomanip>
#include <system_error>
#include <utility>

#include "core/host.hpp"

namespace undula::io {

void append(Table& table, const Row& row) {
    if (table.columns.empty()) {
        for (const Cell& cell : row)
            table.columns.push_back({.name = cell.name, .unit = cell.unit, .values = {}});
    }
    if (table.columns.size() != row.size())
        throw RunError("a table from the checkpoint has other columns than this case gives it; start again");
    for (std::size_t n = 0; n < row.size(); ++n) table.columns[n].values.push_back(row[n].value);
}

CsvFile::CsvFile(std::filesystem::path path, const Table& table) : path_(std::move(path)), out_(path_) {
    for (const Column& column : table.columns) {
        std::string title = column.unit.empty() ? column.name : column.name + " [" + column.unit + "]";
        if (title.find_first_of("=+-@\t\r") == 0) title.insert(0, "'");  // or a spreadsheet would compute it
        if (title.find_first_of(",;\"\t\r\n") == std::string::npos) {
            out_ << title;
        } else {
            out_ << std::quoted(title, '"', '"');
        }
        out_ << (&column == &table.columns.back() ? '\n' : ',');
    }
}

void CsvFile::write(const Table& table, std::size_t first, int threads) {
    const std::size_t rows = table.columns.front().values.size();
    const std::size_t piece = 1 + (1 << 16) / table.columns.size();
    std::vector<fmt::memory_buffer> texts(std::min<std::size_t>(threads, ceil_div(rows - first, piece)));
    for (; first < rows && out_; first += texts.size() * piece) {
        parallel_for(threads, std::ssize(texts), [&](std::size_t n, int) {
            texts[n].clear();
            for (std::size_t row = first + n * piece; row < std::min(first + (n + 1) * piece, rows); ++row) {
                for (const Column& column : table.columns)
                    fmt::format_to(fmt::appender(texts[n]), FMT_COMPILE("{},"), column.values[row]);
                texts[n][texts[n].size() - 1] = '\n';
            }
        });
        for (const fmt::memory_buffer& text : texts)
            out_.write(text.data(), static_cast<std::streamsize>(text.size()));
    }
    if (!out_.flush()) {
        throw RunError(
            fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
    }
}

}  // namespace undula::io
