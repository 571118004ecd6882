// A point between the nodes. NVRTC compiles this file too.
#pragma once

#include "fdtd/planes.hpp"

namespace undula::fdtd {

inline constexpr int max_reach = 4;

/// Lagrange's weights along one axis: 2 reach of them, or a single 1 on a node.
struct Taps {
    int first = 0;  ///< Relative to the anchor.
    int count = 1;
    double weights[2 * max_reach] = {1};
};

/// No tap is further from the anchor than a step reaches. So a level can be read here whenever the anchor is
/// about to leave that level, in any schedule.
struct Probe {
    Node anchor;
    Taps taps[3];
    int number = 0;

    /// The share of tap `i` along x. `value(dx, dy, dz)` gives the field, relative to the anchor.
    template <class Value>
    UNDULA_HD double in_plane(int i, const Value& value) const {
        double plane = 0;
        for (int j = 0; j < taps[1].count; ++j) {
            double row = 0;
            UNDULA_UNROLL
            for (int k = 0; k < 2 * max_reach; ++k) {
                if (k >= taps[2].count) continue;
                const double tapped = value(taps[0].first + i, taps[1].first + j, taps[2].first + k);
                row = fused(taps[2].weights[k], tapped, row);
            }
            plane = fused(taps[1].weights[j], row, plane);
        }
        return plane;
    }

    /// The value at the point, from `share(i)` for each tap along x.
    template <class Share>
    UNDULA_HD double across_planes(const Share& share) const {
        double sum = 0;
        for (int i = 0; i < taps[0].count; ++i) sum = fused(taps[0].weights[i], share(i), sum);
        return sum;
    }

    template <class Value>
    UNDULA_HD double read(const Value& value) const {
        return across_planes([&](int i) { return in_plane(i, value); });
    }
};

}  // namespace undula::fdtd
