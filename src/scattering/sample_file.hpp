#pragma once

#include <filesystem>
#include <vector>

#include "core/dense.hpp"
#include "io/table_reader.hpp"
#include "scattering/chiral.hpp"

namespace undula::scattering {

/// A table with a column for each of some couplings, read in constant memory.
class SampleFile {
public:
    /// Throws InputError for a column of numbers that is no coupling, unless a scan or a posterior adds it.
    explicit SampleFile(const std::filesystem::path& file);

    const std::vector<Coupling>& couplings() const { return couplings_; }
    /// Up to `most` further rows, and none at the end. Throws InputError for a bad one.
    Matrix read(Index most);

private:
    io::TableReader table_;
    std::vector<Coupling> couplings_;
    std::vector<std::size_t> columns_;
};

}  // namespace undula::scattering
