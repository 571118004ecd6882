#include "gpe/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace undula::gpe {
namespace {

constexpr double edge_limit = 1e-6;
constexpr double tail_limit = 1e-5;
constexpr double drift_limit = 1e-3;

/// Whether a potential, on the line through the middle of the box, climbs into both faces as a trap does.
/// A lattice whose crest lies on a face flattens out there instead.
bool walls_in(const Field& potential, int axis) {
    const Shape shape = potential.grid().shape();
    if (shape[axis] < 4) return false;
    IndexBox line{.first = {shape[0] / 2, shape[1] / 2, shape[2] / 2}, .shape = {1, 1, 1}};
    line.first[axis] = 0;
    line.shape[axis] = shape[axis];
    std::vector<double> v(shape[axis]);
    potential.read(line, 0, 1,
                   [&](const FieldRun& run) { std::copy_n(run.re, run.count, v.begin() + run.offset); });
    return std::min(v.front(), v.back()) > std::ranges::min(v) && v.back() >= v[v.size() - 2] &&
           v[1] >= v[2] && v[0] - v[1] >= (v[1] - v[2]) / 2;
}

/// The size of the energy's terms, which unlike their sum cannot cancel.
double energy_scale(const EnergyParts& parts) {
    const auto [kinetic, potential, contact, dipolar, nonlocal, lhy, rotation] = parts;
    double scale = 0;
    for (const double part : {kinetic, potential, contact, dipolar, nonlocal, lhy, rotation})
        scale += std::abs(part);
    return scale;
}

}  // namespace

Watchdog::Watchdog(const Problem& problem) : problem_(&problem) {
    const Model& model = problem.model;
    const bool isolated =
        model.nonlocal || (model.dipolar && model.dipolar->boundary != DipolarBoundary::periodic);
    for (int a = 0; a < problem.grid.rank; ++a) {
        needs_margin_[a] = isolated || !model.trap[a].is_zero() || (a < 2 && model.rotates()) ||
                           (model.potential && walls_in(*model.potential, a));
    }
}

std::vector<std::string> Watchdog::inspect(const Measurement& measurement, double t) {
    const Observables& now = measurement.observables;
    std::vector<std::string> at_edge;
    std::vector<std::string> at_limit;
    double edge = 0;
    double tail = 0;
    for (int a = 0; a < problem_->grid.rank; ++a) {
        // A cloud that starts clear of the edge was not meant to wrap around either.
        if (!first_ && measurement.edge[a] <= edge_limit) needs_margin_[a] = true;
        if (needs_margin_[a] && measurement.edge[a] > edge_limit) {
            at_edge.emplace_back(axis_names[a]);
            edge = std::max(edge, measurement.edge[a]);
        }
        if (measurement.tail[a] > tail_limit) {
            at_limit.emplace_back(axis_names[a]);
            tail = std::max(tail, measurement.tail[a]);
        }
    }
    if (!first_) first_ = now;

    std::vector<std::string> warnings;
    const auto is_first = [&](const char* kind) { return given_.insert(kind).second; };
    if (!at_edge.empty() && is_first("edge")) {
        warnings.push_back(
            fmt::format("The density at the box edge in {} is {:.1e} of its peak at t = {:g}, so the cloud "
                        "feels the periodic box; "
                        "enlarge grid.box.",
                        listing(at_edge, " and "), edge, t));
    }
    if (!at_limit.empty() && is_first("spectrum")) {
        warnings.push_back(fmt::format(
            "The spectrum reaches the grid's limit of resolution in {}: at t = {:g}, {:.1e} of the mass is "
            "in the top "
            "third of the wave numbers; raise grid.points, or shorten evolve.dt if that does not help.",
            listing(at_limit, " and "), t, tail));
    }
    const double mass_drift = std::abs(now.mass / first_->mass - 1);
    if (mass_drift > drift_limit && is_first("mass")) {
        warnings.push_back(
            fmt::format("The mass has drifted by {:.1e} of its value at t = {:g}; use the splitting scheme "
                        "in double precision.",
                        mass_drift, t));
    }
    const double scale = energy_scale(first_->parts);
    const double energy_drift = std::abs(now.energy - first_->energy);
    const bool above_round_off = energy_drift > 1e-9 * now.mass * problem_->model.kinetic /
                                                    std::pow(problem_->grid.axes[0].spacing(), 2);
    if (!problem_->model.depends_on_time() && energy_drift > drift_limit * scale && above_round_off &&
        is_first("energy")) {
        warnings.push_back(
            fmt::format("The energy has drifted by {:.1e} of its size at t = {:g}; shorten evolve.dt or "
                        "raise evolve.order.",
                        energy_drift / scale, t));
    }
    return warnings;
}

}  // namespace undula::gpe
