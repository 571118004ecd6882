#pragma once

#include <vector>

#include "gpe/model.hpp"
#include "io/setting.hpp"

namespace undula::gpe {

/// Throws InputError at the first key that is unknown, in any stage.
void check_keys(const Case& description);

/// The keys `noise` and `seed` of `section`.
Noise read_noise(const io::Setting& section, std::uint64_t default_seed = 0);

/// The grid at t = 0.
Grid read_grid(const io::Setting& root, const Units& units);

std::vector<Stage> read_stages(const Case& description, int components, const Units& units,
                               bool is_open_ended);

}  // namespace undula::gpe
