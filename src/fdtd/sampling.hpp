// A case's fields, on boxes of a grid's memory axes.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/field.hpp"
#include "core/team.hpp"
#include "fdtd/planes.hpp"

namespace undula::fdtd {

/// Values at consecutive nodes along the last axis of the grid.
using RowConsumer = std::function<void(const Node& first, Index count, const double* values)>;

/// Hands every value in `box` at time `t` to `consume`, from up to `threads` threads at once.
void read_rows(const Field& field, const Box& box, double t, int threads, const RowConsumer& consume);

/// All nodes of a grid, those that repeat others included.
Box whole(const Grid& grid);
/// Cuts a box into runs of planes, each of about a million nodes or else one plane.
std::vector<Box> slabs_of(const Box& box);

/// Such as "x = 7, y = 9 (node [7, 9])".
std::string describe(const Grid& grid, const Node& node);

/// Throws InputError, naming the node, if a value of such a row is not finite or is larger than `limit`.
void check_size(const Field& field, Node first, Index count, const double* values, double limit);

struct Extremes {
    double least = 0;
    double most = 0;

    /// Those of both.
    Extremes operator|(const Extremes& other) const {
        return {std::min(least, other.least), std::max(most, other.most)};
    }
};

/// Of the cells' lengths along a grid's axes.
Extremes cell_sizes(const Grid& grid);

/// This rank's slabs of a grid or, unless `thorough`, a few boxes along its diagonal.
std::vector<Box> parts_to_read(const Grid& grid, bool thorough, const Team& team);
/// The smallest box that holds both.
Box around(const Box& a, const Box& b);

/// Throws InputError, naming the first node, if a value is not positive and finite. Unless `thorough`, it
/// looks at only some parts of a large grid.
Extremes positive_extremes(const Field& field, bool thorough, int threads, const Team& team = {});

/// The smallest box that holds every node of `box` at which the field is not 0.
Box support(const Field& field, const Box& box, int threads, const Team& team = {});

}  // namespace undula::fdtd
