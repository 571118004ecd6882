#pragma once

#include "core/portable.hpp"

namespace undula::scattering {

inline constexpr int max_j = 30;

/// One partial wave, or the two with L = J - 1 and J + 1 that the tensor force couples.
struct Channel {
    static constexpr int spinless = -1;

    int spin = 0;
    int l = 0;  ///< The lower of a coupled pair.
    int j = 0;

    UNDULA_HD bool is_coupled() const { return l == j - 1; }
    UNDULA_HD int waves() const { return is_coupled() ? 2 : 1; }
    /// A coupled channel has a mixing angle too.
    UNDULA_HD int phases() const { return is_coupled() ? 3 : 1; }
    UNDULA_HD int isospin() const { return (l + spin + 1) % 2; }
    bool operator==(const Channel&) const = default;
};

}  // namespace undula::scattering
