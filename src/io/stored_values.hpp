// Values on a grid that an array or an HDF5 file holds, before a case gives them a meaning.
#pragma once

#include <complex>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/grid.hpp"

namespace undula::io {

struct StoredValues {
    using Values = std::span<const std::complex<double>>;
    using Take = std::function<void(Index offset, Values values)>;
    /// Hands over the values of a box in runs, from up to so many threads at once.
    using Loader = std::function<void(const IndexBox& box, int threads, const Take& take)>;

    Grid grid;
    std::vector<Loader> components;
};

// These throw InputError, without naming the array or the file, if it does not suit the grid. Only a state
// may have several components, and only one from a result of ours another grid.
StoredValues values_of(const Array& array, const Grid& grid, bool is_state);
StoredValues open_hdf5(const std::filesystem::path& path, const std::optional<std::string>& name,
                       const Grid& grid, bool is_state);

}  // namespace undula::io
