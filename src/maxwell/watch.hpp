#pragma once

#include <span>
#include <vector>

#include "fdtd/store.hpp"
#include "fdtd/tables.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

/// Taps whose values are noted in every step, just before their node leaves a level. Each is noted by itself,
/// so no sum has to be put together from several tiles, and a step that is taken twice does no harm.
class Watch {
public:
    /// Any rank's taps, in any order, and as often as they are needed.
    Watch(std::vector<Tap> taps, const Scheme& scheme, Index batch, fdtd::Tables& for_taps,
          fdtd::Tables& for_samples);

    Index size() const { return std::ssize(taps_); }
    Index index_of(const Tap& tap) const;
    /// The indices of those on this rank's planes. The ranks' follow one another.
    const Range& own() const { return own_; }
    std::span<const Tap> own_taps() const { return std::span(taps_).subspan(own_.begin, own_.size()); }
    const Tap* taps_for_kernels() const { return for_kernels_; }

    /// A row for each level of a batch, with this rank's taps, padded to whole vectors.
    const fdtd::Tables::Place<double>& samples() const { return samples_; }
    Index width() const { return ceil_div<Index>(own_.size(), 8) * 8; }
    /// This rank's values at the level that the store is at.
    std::vector<double> now(fdtd::Store& store) const;

private:
    int value_bytes_;
    std::vector<Tap> taps_;
    Range own_;
    const Tap* for_kernels_;
    fdtd::Tables::Place<double> samples_;
};

}  // namespace undula::maxwell
