// What a formula's own structure says about where to look, before any node could have stumbled on it.
#pragma once

#include <span>
#include <vector>

#include "core/expression.hpp"
#include "core/interval.hpp"
#include "quadrature/region.hpp"

namespace undula::quadrature {

/// The places strictly within `range`, in rising order, where the formula jumps, bends or has a pole because
/// of this one variable. A part of the formula that has very many is passed over.
std::vector<double> find_breaks(const Expression& expression, int variable, const Interval& range);

/// Cuts regions, up to `most` in all, until none can hold a narrow peak or an island that its nodes might
/// miss.
void isolate_peaks(const Expression& expression, int dimensions, std::span<const Piece> pieces, Index most,
                   std::vector<Region>& regions);

/// Whether the formula is 0 throughout a box, as far as its bounds can tell.
bool vanishes(const Expression& expression, std::span<const Interval> box);
bool vanishes(const Expression& expression, int dimensions, std::span<const Piece> pieces,
              const Region& region);

}  // namespace undula::quadrature
