// The CPU's step of a box of nodes: the stencil, the layers and the profiles.
#pragma once

#include "device/simd.hpp"
#include "wave/scene.hpp"

namespace undula::wave {

/// The most nodes in a run.
inline constexpr Index run_length = 2048;
/// Room for a run with a reach on each side, such that the run itself is aligned.
inline constexpr Index run_margin = 16;
inline constexpr Index scratch_row = run_length + 2 * run_margin;
inline constexpr Index scratch_size = (1 + 4 * fdtd::max_reach) * scratch_row;

/// `scratch` has room for `scratch_size` values.
template <class Real>
using StepBox = void (*)(const Scene<Real>&, Index level, const Box&, Real* scratch);

template <class Real>
StepBox<Real> box_step(InstructionSet instructions, int rank, int reach);

}  // namespace undula::wave
