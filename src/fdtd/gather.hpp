#pragma once

#include "device/for_each.hpp"

namespace undula::fdtd {

/// From planes as they are stored to the user's nodes, with those that a periodic y or z axis repeats.
template <class Real>
struct Gather {
    const Real* stored;
    Index stride;  ///< From one plane to the next.
    Index pitch;
    Index rows;
    Index columns;
    Real* values;

    UNDULA_HD void operator()(const Point& point) const {
        const Index y = point.index[1] < rows ? point.index[1] : 0;
        const Index z = point.index[2] < columns ? point.index[2] : 0;
        const Real value = stored[point.index[0] * stride + y * pitch + z];
        values[point.offset] = value == 0 ? 0 : value;  // without the sign of a zero
    }
};

}  // namespace undula::fdtd
