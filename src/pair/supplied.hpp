// Densities that a case supplies. Both throw InputError at one that is negative or not normalised.
#pragma once

#include <string>
#include <vector>

#include "io/setting.hpp"
#include "pair/density.hpp"

namespace undula::pair {

/// From the `z`, `a` and `b` of an atom's section.
Density read_strand_bonham(const io::Setting& atom, int z);

struct DensityTable {
    Density density;
    /// From every other row, and a shorter tail. What that does to a result shows how well the rows fix it.
    Density thinned;
};

/// From the `file` of an atom's `density`.
DensityTable read_density_file(const io::Setting& file, int z, std::vector<std::string>& warnings);

/// Profiles end at 512 bohr.
inline constexpr double max_reach = 400;

}  // namespace undula::pair
