#include "maxwell/property.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "undula/error.hpp"

namespace undula::maxwell {

namespace {

/// Products of two values must stay finite.
constexpr double limit = 1e100;

}  // namespace

Property::Property(FieldPointer field, Role role, const Problem& problem)
    : field_(std::move(field)),
      role_(role),
      subpixel_(problem.materials.subpixel),
      boundary_(problem.boundary) {
    for (int axis = 0; axis < 3; ++axis) {
        const Grid grid = component(axis).grid_in(problem.grid);
        moved_[axis] = grid == problem.grid ? field_ : field_->moved_to(grid);
    }
}

Samples Property::sample(int axis, const Box& box, int threads) const {
    const Grid& grid = field_->grid();
    Samples samples;
    if (const auto value = field_->uniform_value()) {
        samples.values = {*value};
        samples.extremes = checked(grid, samples.box, samples.values, 1);
        return samples;
    }
    std::array<Span, 3> spans;
    for (int a = 0; a < grid.rank; ++a) {
        const Range interior = boundary_.interior(grid, a);
        const bool is_periodic = boundary_.faces[a][0] == fdtd::Face::periodic;
        spans[a] = {grid.axes[a].node(interior.begin), grid.axes[a].node(interior.end - 1), is_periodic};
        const Index last = interior.end - (is_periodic || component(axis).is_shifted[a] ? 2 : 1);
        const Range& wanted = box[memory_axis(grid.rank, a)];
        samples.box[memory_axis(grid.rank, a)] = {std::clamp(wanted.begin, interior.begin, last),
                                                  std::clamp(wanted.end - 1, interior.begin, last) + 1};
    }
    const Grid own = component(axis).grid_in(grid);
    samples.values =
        moved_[axis] ? read(*moved_[axis], samples.box, threads) : between_nodes(axis, samples.box, threads);
    if (subpixel_ && field_->formula())
        blend_edges(*field_->formula(), own, spans, samples.box, samples.values, threads,
                    [&](double centre, const Blend& blend) { return blended(axis, centre, blend); });
    samples.extremes = checked(own, samples.box, samples.values, threads);
    return samples;
}

bool Property::allows(double value) const {
    return value <= limit && value >= (role_ == Role::epsilon || role_ == Role::mu ? 1 / limit : 0);
}

std::vector<double> Property::read(const Field& field, const Box& box, int threads) const {
    std::vector<double> values(box.size());
    fdtd::read_rows(field, box, 0, threads, [&](const Node& first, Index count, const double* row) {
        std::copy_n(row, count, &values[(first[0] - box[0].begin) * box.plane_size() + box.place_of(first)]);
    });
    return values;
}

/// An array gives the grid's nodes. E runs from one to the next, through both in series; H passes between
/// them, side by side.
std::vector<double> Property::between_nodes(int axis, const Box& box, int threads) const {
    const int rank = field_->grid().rank;
    Samples nodes{.box = box};
    Box corners = Box::at({});
    for (int a = 0; a < rank; ++a) {
        if (!component(axis).is_shifted[a]) continue;
        ++nodes.box[memory_axis(rank, a)].end;
        ++corners[memory_axis(rank, a)].end;
    }
    nodes.values = read(*field_, nodes.box, threads);
    checked(field_->grid(), nodes.box, nodes.values, threads);

    std::vector<Node> offsets(corners.size());
    for (Index n = 0; n < corners.size(); ++n) offsets[n] = corners.node_at(n);
    const int power = role_ == Role::mu ? 1 : (role_ == Role::plasma_frequency ? -2 : -1);
    std::vector<double> values(box.size());
    each_node(box, threads, [&](const Node& node, Index n, int) {
        double mean = 0;
        bool is_even = true;
        for (const Node& offset : offsets) {
            const double value = nodes[{node[0] + offset[0], node[1] + offset[1], node[2] + offset[2]}];
            mean += (power == 1 ? value : 1 / (power == -1 ? value : value * value)) /
                    static_cast<double>(offsets.size());
            is_even = is_even && value == nodes[node];
        }
        values[n] = is_even ? nodes[node] : std::pow(mean, 1.0 / power);
    });
    return values;
}

/// A field along an edge sees the mean permittivity, and one across it the mean of the inverse (Kottke et
/// al., without the off-diagonal terms). A lossy or resonant material has such a rule only along the edge:
/// any other mixture of a metal and a dielectric has resonances that neither has.
double Property::blended(int axis, double centre, const Blend& blend) const {
    if (!allows(centre)) return centre;
    if (!allows(blend.least)) return blend.least;
    const double normal = blend.normal[axis];
    if (role_ == Role::epsilon || role_ == Role::mu)
        return 1 / (normal * blend.mean_inverse + (1 - normal) / blend.mean);
    if (normal > 1e-6) return centre;
    return role_ == Role::conductivity ? blend.mean : std::sqrt(blend.mean_square);
}

void Property::refuse(double value, const std::string& place) const {
    std::string wanted = allows(0) ? "finite, and not negative" : "positive and finite";
    if (value > 0 && std::isfinite(value))
        wanted = fmt::format("from {:g} to {:g}; rescale the case", allows(0) ? 0 : 1 / limit, limit);
    if (role_ == Role::epsilon && value < 0)
        wanted += "; a metal's negative permittivity comes from a [[medium.pole]]";
    throw InputError(fmt::format("{}: found {}{}, but it must be {}", field_->label(),
                                 std::isnan(value) ? "no number" : fmt::format("{:g}", value), place,
                                 wanted));
}

fdtd::Extremes Property::checked(const Grid& grid, const Box& box, const std::vector<double>& values,
                                 int threads) const {
    std::vector<fdtd::Extremes> parts(threads_for(box.size(), threads));
    parallel_for(threads, std::ssize(parts), [&](Index part, int) {
        fdtd::Extremes found{.least = INFINITY, .most = -INFINITY};
        for (Index n = box.size() * part / std::ssize(parts); n < box.size() * (part + 1) / std::ssize(parts);
             ++n) {
            const double value = values[n];
            if (value >= found.least && value <= found.most) continue;
            found = found | fdtd::Extremes{value, value};
            if (!allows(value))
                refuse(value, is_uniform() ? "" : " at " + fdtd::describe(grid, box.node_at(n)));
        }
        parts[part] = found;
    });
    for (const fdtd::Extremes& part : parts) parts.front() = parts.front() | part;
    return parts.front();
}

}  // namespace undula::maxwell
