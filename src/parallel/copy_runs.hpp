#pragma once

#include "device/for_each.hpp"

namespace undula::parallel {

/// A GPU's copy of evenly spaced runs. The point's last two indices are the run and the word in it.
template <class Word>
struct CopyRuns {
    const Word* from;
    Index from_stride;
    Word* to;
    Index to_stride;

    UNDULA_HD void operator()(const Point& p) const {
        to[p.index[1] * to_stride + p.index[2]] = from[p.index[1] * from_stride + p.index[2]];
    }
};

}  // namespace undula::parallel
