// FFTW and cuFFT as their manuals use them: one plan for the whole batch, and no scaling.
#pragma once

#include <functional>

#include "core/strided.hpp"
#include "device/device.hpp"

namespace undula::bench {

struct Problem {
    Index batch = 1;
    Extents lengths;
    bool real = false;
    bool apart = false;   ///< Out of place, for a real one.
    bool single = false;  ///< f32 in place of f64.
};

/// Makes the plans, which may overwrite the arrays. The result transforms forward, or back.
using BarePlan = std::function<void(bool inverse)>;
BarePlan bare_fftw(const Problem& problem, void* samples, void* spectrum, int threads);
BarePlan bare_cufft(const Problem& problem, void* samples, void* spectrum);

/// Waits for the default stream, on which both cuFFT and our plans work.
void await_default_stream();

}  // namespace undula::bench
