#include "scattering/waves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"

namespace undula::scattering {
namespace {

std::string letter(int l) {
    constexpr std::string_view letters = "SPDFGHIKLMNOQRTUVWXYZ";
    return l < std::ssize(letters) ? std::string(1, letters[l]) : fmt::format("({})", l);
}

/// As the keyboard has them: "¹S₀" is "1S0".
std::string on_one_level(std::string_view name) {
    constexpr auto shifted = std::to_array<std::string_view>(
        {"₀", "₁", "₂", "₃", "₄", "₅", "₆", "₇", "₈", "₉", "⁰", "¹", "²", "³"});
    std::string plain;
    while (!name.empty()) {
        const auto digit = std::ranges::find_if(shifted, [&](auto mark) { return name.starts_with(mark); });
        const bool is_shifted = digit != shifted.end();
        plain += is_shifted ? static_cast<char>('0' + (digit - shifted.begin()) % 10) : name.front();
        name.remove_prefix(is_shifted ? digit->size() : 1);
    }
    return plain;
}

std::map<std::string, Phase> all_phases(bool has_spin) {
    std::map<std::string, Phase> phases;
    for (const Channel& channel : channels_up_to(has_spin ? max_j : max_spinless_l, has_spin)) {
        int member = 0;
        for (const std::string& name : phase_names(channel)) phases[lower_case(name)] = {channel, member++};
        if (!channel.is_coupled()) continue;
        for (const char* symbol : {"e_", "eps", "eps_", "epsilon", "epsilon_", "ε", "ε_"})
            phases[symbol + std::to_string(channel.j)] = {channel, 2};
    }
    return phases;
}

}  // namespace

std::vector<Channel> channels_up_to(int j_max, bool has_spin) {
    std::vector<Channel> channels;
    for (int j = 0; j <= j_max; ++j) {
        channels.push_back({.spin = has_spin ? 0 : Channel::spinless, .l = j, .j = j});
        if (!has_spin) continue;
        channels.push_back({.spin = 1, .l = j == 0 ? 1 : j, .j = j});
        if (j > 0) channels.push_back({.spin = 1, .l = j - 1, .j = j});
    }
    return channels;
}

std::vector<std::string> phase_names(const Channel& channel) {
    if (channel.spin == Channel::spinless) return {letter(channel.l)};
    const auto name = [&](int l) {
        return fmt::format("{}{}{}", 2 * channel.spin + 1, letter(l), channel.j);
    };
    if (!channel.is_coupled()) return {name(channel.l)};
    return {name(channel.l), name(channel.l + 2), fmt::format("E{}", channel.j)};
}

std::vector<std::string> phase_names(const std::vector<Channel>& channels) {
    std::vector<std::string> names;
    for (const Channel& channel : channels) {
        for (const std::string& name : phase_names(channel)) names.push_back(name);
    }
    return names;
}

Index count_phases(const std::vector<Channel>& channels) {
    Index count = 0;
    for (const Channel& channel : channels) count += channel.phases();
    return count;
}

std::optional<Phase> find_phase(std::string_view name, bool has_spin) {
    static const auto with_spin = all_phases(true);
    static const auto without_spin = all_phases(false);
    const auto& phases = has_spin ? with_spin : without_spin;
    const auto found = phases.find(lower_case(on_one_level(name)));
    return found == phases.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Channel> find_channel(std::string_view name, bool has_spin) {
    const std::size_t link = name.find_first_of("-_");
    if (const auto phase = find_phase(name, has_spin)) return phase->channel;
    if (link == std::string_view::npos) return {};
    const auto lower = find_phase(name.substr(0, link), has_spin);
    const auto upper = find_phase(name.substr(link + 1), has_spin);
    if (!lower || !upper || lower->channel != upper->channel || lower->member == upper->member) return {};
    return lower->channel;
}

}  // namespace undula::scattering
