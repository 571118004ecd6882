// What the tests of pair potentials share.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "support.hpp"

namespace undula::test {

/// Two atoms, with assignments as for --set.
inline Case pair_case(const std::string& a, const std::string& b,
                      const std::vector<std::string>& assignments = {}) {
    return with(parse_case(fmt::format("solver = 'pair'\npairs = [['{}', '{}']]", a, b)), assignments);
}

/// Invented densities in Strand and Bonham's form.
inline constexpr const char* atom_p = "atom.P={z = 6, a = [[1.25, 1.75], [-0.25, 6]], b = [[-1, 5]]}";
inline constexpr const char* atom_q =
    "atom.Q={z = 14, a = [[0.6, 1.5], [0.4, 6]], b = [[-0.3, 9], [0.2, 3]]}";

/// Matches one of a summary's warnings.
inline auto warns(const std::string& words) {
    return testing::ResultOf([](const Value& summary) { return to_json(summary.at("warnings")); },
                             testing::HasSubstr(words));
}

}  // namespace undula::test
