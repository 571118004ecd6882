#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scattering/local.hpp"

namespace undula::scattering {

/// A table of r and V as splines of r V, which is smooth even where V goes as 1/r. Throws InputError for a
/// bad file, and adds a warning wherever its rows leave the potential open.
RadialFunction read_potential_file(const std::filesystem::path& file, double mass,
                                   std::vector<std::string>& warnings);

}  // namespace undula::scattering
