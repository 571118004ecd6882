// A grid that a team shares. Each rank is at home on some whole x planes. For work along x the grid is
// *turned*: cut along another axis, so that each rank has whole lines along x.
#pragma once

#include <algorithm>

#include "core/grid.hpp"
#include "device/for_each.hpp"

namespace undula::parallel {

/// What a rank holds of a grid that is cut along `axis`.
IndexBox part_of(const Shape& shape, int axis, const Team& team, int rank);
inline IndexBox part_of(const Shape& shape, int axis, const Team& team) {
    return part_of(shape, axis, team, team.rank());
}

/// This rank's x planes, and where they begin in the whole grid.
Slab home_of(const Shape& shape, const Team& team);

/// `for_each` at this rank's points. Their indices are the whole grid's, and their offsets count from 0.
template <class Body>
void for_each(const Device& device, const IndexBox& part, const Body& body) {
    undula::for_each(device, part.shape, body, part.first);
}

/// `reduce` over all ranks' points. Every rank gets the same bits.
template <class Body>
typename Body::Result reduce(const Device& device, const IndexBox& part, const Body& body) {
    typename Body::Result total;
    for (const auto& own : device.team().each(undula::reduce(device, part.shape, body, part.first)))
        total.merge(own);
    return total;
}

/// Gives the first rank the `wanted` values of an array of which the ranks hold parts, in their order.
/// `read(offset, count)` gives some of this rank's, counted from the first that is `held`.
template <class Read>
auto collect(const Team& team, const Share& wanted, const Share& held, const Read& read) {
    const Index first = std::clamp(wanted.first, held.first, held.end());
    return team.gather(read(first - held.first, std::clamp(wanted.end(), first, held.end()) - first));
}

}  // namespace undula::parallel
