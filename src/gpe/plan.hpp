// What a run will do and write, as far as that is known before it begins.
#pragma once

#include "core/cadence.hpp"
#include "gpe/model.hpp"
#include "io/job.hpp"

namespace undula::gpe {

/// When, within a stage that evolves, a row is written, a frame is, and the state is at least looked at.
struct Cadences {
    Cadence rows;
    Cadence frames;
    Cadence looks;
    bool ends_with_frame;
};

Cadences cadences_of(const Problem& problem, const Stage& stage);
/// That can share every one of its grids.
Index most_ranks(const Problem& problem);

/// All frames are on the last stage's grid.
io::FrameLayout frame_layout(const Problem& problem);
io::Plan plan_of(const Problem& problem, const Resources& resources);

}  // namespace undula::gpe
