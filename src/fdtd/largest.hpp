#pragma once

#include "device/for_each.hpp"

namespace undula::fdtd {

/// The largest size in an array, and a sum that is 0 unless some value is not finite.
template <class Real>
struct Largest {
    using Result = Totals<1, 1>;
    const Real* values;
    Index stride;  ///< From one plane to the next.
    Index pitch;

    UNDULA_HD void operator()(const Point& point, Result& result) const {
        const double value = values[point.index[0] * stride + point.index[1] * pitch + point.index[2]];
        result.add(0, value - value);
        result.raise(1, value < 0 ? -value : value);
    }
};

}  // namespace undula::fdtd
