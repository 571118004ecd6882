#pragma once

#include "spectrum/estimate.hpp"
#include "spectrum/segmenter.hpp"

namespace undula::spectrum {

/// The largest of each channel, refined. Some of the estimate's segments are transformed again for that.
template <class Real>
std::vector<std::vector<Peak>> find_peaks(const Problem& problem, const Window& window,
                                          std::span<const Moments> moments, const Estimate& estimate,
                                          Segmenter<Real>& segmenter, int threads);

}  // namespace undula::spectrum
