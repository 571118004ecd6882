#include "fdtd/padding.hpp"

#include <algorithm>

namespace undula::fdtd {

Index pitch_for(Index columns, int rank, int reach, Index value_bytes) {
    if (rank == 1) return 1;
    const auto rounded = [&](Index values, Index bytes) {
        return ceil_div(values * value_bytes, bytes) * bytes / value_bytes;
    };
    for (const Index pitch :
         {rounded(columns + 2 * reach, 64), rounded(columns + 2 * reach, 32), rounded(columns, 32)}) {
        if (pitch - columns <= columns / 15) return pitch;
    }
    return rounded(columns, 16);
}

Index spread_plane(Index values, Index value_bytes) {
    const auto spread = [](Index stride) {
        double least = 1;
        for (const Index way : {4 << 10, 64 << 10}) {
            for (Index apart = 1; apart <= 8; ++apart) {
                const Index offset = apart * stride % way;
                least = std::min(
                    least, static_cast<double>(std::min(offset, way - offset)) / static_cast<double>(way));
            }
        }
        return least;
    };
    const Index bytes = values * value_bytes;
    Index best = bytes;
    for (Index padded = bytes; padded - bytes <= bytes / 34 && spread(best) < 0.06; padded += 128) {
        if (spread(padded) > spread(best)) best = padded;
    }
    return best / value_bytes;
}

}  // namespace undula::fdtd
