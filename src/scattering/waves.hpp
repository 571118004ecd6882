// The names of channels and of their phases.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scattering/channel.hpp"

namespace undula::scattering {

inline constexpr int max_spinless_l = 100;

/// All up to that J, or without spin up to that L.
std::vector<Channel> channels_up_to(int j_max, bool has_spin);

/// Such as {"1S0"}, {"3S1", "3D1", "E1"} or {"P"}. Beyond the letters, L stands in brackets: "3(21)20".
std::vector<std::string> phase_names(const Channel& channel);
std::vector<std::string> phase_names(const std::vector<Channel>& channels);

/// The number of those names.
Index count_phases(const std::vector<Channel>& channels);

struct Phase {
    Channel channel;
    int member = 0;  ///< Its place among `phase_names`.
};

/// In any letter case. A mixing angle may also be written "eps1", "epsilon_1" or with the Greek letter.
std::optional<Phase> find_phase(std::string_view name, bool has_spin);
/// By any of its phases, or as in "3S1-3D1".
std::optional<Channel> find_channel(std::string_view name, bool has_spin);

}  // namespace undula::scattering
