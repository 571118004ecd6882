#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "undula/run.hpp"

namespace undula::io {

struct Cell {
    std::string name;
    std::string unit;
    double value = 0;
};

/// Every row of a table has the same names, in the same order.
using Row = std::vector<Cell>;

void append(Table& table, const Row& row);

/// A table as CSV, with "name [unit]" in the header and numbers that read back exactly.
class CsvFile {
public:
    CsvFile(std::filesystem::path path, const Table& table);

    /// Writes the rows from `first` on, and flushes them. Throws RunError.
    void write(const Table& table, std::size_t first, int threads);

private:
    std::filesystem::path path_;
    std::ofstream out_;
};

}  // namespace undula::io
