#include "parallel/domain.hpp"

namespace undula::parallel {

IndexBox part_of(const Shape& shape, int axis, const Team& team, int rank) {
    const Share share = team.share(shape[axis], rank);
    IndexBox part{.first = {}, .shape = shape};
    part.first[axis] = share.first;
    part.shape[axis] = share.count;
    return part;
}

Slab home_of(const Shape& shape, const Team& team) {
    const IndexBox planes = part_of(shape, 0, team);
    return {.box = planes, .offset = planes.first[0] * shape[1] * shape[2]};
}

}  // namespace undula::parallel
