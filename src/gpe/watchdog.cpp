#include "gpe/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "gpe/keep.hpp"

namespace undula::gpe {
namespace {

constexpr double edge_limit = 1e-6;
constexpr double tail_limit = 1e-5;
constexpr double drift_limit = 1e-3;

std::vector<double> values_in(const Field& field, const IndexBox& box, double t = 0) {
    std::vector<double> values(volume(box.shape));
    field.read(box, t, 1,
               [&](const FieldRun& run) { std::copy_n(run.re, run.count, values.begin() + run.offset); });
    return values;
}

/// A field on the line through the middle of its box.
std::vector<double> middle_line(const Field& field, int axis, double t = 0) {
    const Shape shape = field.grid().shape();
    IndexBox line{.first = {shape[0] / 2, shape[1] / 2, shape[2] / 2}, .shape = {1, 1, 1}};
    line.first[axis] = 0;
    line.shape[axis] = shape[axis];
    return values_in(field, line, t);
}

/// Whether a potential climbs into both faces as a trap does. A lattice whose crest lies on a face
/// flattens out there instead.
bool walls_in(const std::vector<double>& v) {
    return v.size() >= 4 && std::min(v.front(), v.back()) > std::ranges::min(v) &&
           v.back() >= v[v.size() - 2] && v[1] >= v[2] && v[0] - v[1] >= (v[1] - v[2]) / 2;
}

/// Whether a fourth difference is over three times the largest value. For a Gaussian kernel that is where
/// its width falls below 0.7 spacings, and the sum over its samples is off by 1e-4.
bool is_jagged(const std::vector<double>& v) {
    const auto [low, high] = std::ranges::minmax(v);
    for (std::size_t j = 4; j < v.size(); ++j) {
        if (std::abs(v[j] - 4 * v[j - 1] + 6 * v[j - 2] - 4 * v[j - 3] + v[j - 4]) > 3 * std::max(high, -low))
            return true;
    }
    return false;
}

/// Whether a kernel differs between r and -r, near the origin. If so, no energy is conserved.
bool is_lopsided(const Field& kernel) {
    const Shape shape = kernel.grid().shape();
    IndexBox box;
    for (int a = 0; a < 3; ++a) {
        const Index reach = std::min<Index>((shape[a] - 1) / 2, 16);
        box.first[a] = shape[a] / 2 - reach;
        box.shape[a] = 2 * reach + 1;
    }
    const std::vector<double> v = values_in(kernel, box);
    const auto [low, high] = std::ranges::minmax(v);
    const double round_off = 1e-12 * std::max(high, -low);
    return !std::equal(v.begin(), v.end(), v.rbegin(),
                       [&](double a, double b) { return std::abs(a - b) <= round_off; });
}

bool is_periodic(const Dipolar& dipolar, int axis) {
    return dipolar.boundary == DipolarBoundary::periodic ||
           (dipolar.boundary == DipolarBoundary::tube && axis == 2);
}

/// The names of the axes for which `holds` does, as in "x and z".
template <class Predicate>
std::string axes_where(int rank, const Predicate& holds) {
    std::vector<std::string> names;
    for (int a = 0; a < rank; ++a) {
        if (holds(a)) names.emplace_back(axis_names[a]);
    }
    return listing(names, " and ");
}

}  // namespace

void Watchdog::restart(const Stage& stage) {
    stage_ = &stage;
    first_.reset();
    const Model& model = stage.model;
    conserves_energy_ = !model.depends_on_time() && !model.dissipates() &&
                        !(model.nonlocal && is_lopsided(*model.nonlocal->kernel));
    for (int a = 0; a < stage.grid.rank; ++a) {
        const auto has_walls = [&](const Component& c) {
            return c.potential && walls_in(middle_line(*c.potential, a, stage.start));
        };
        needs_margin_[a] = model.nonlocal || (model.dipolar && !is_periodic(*model.dipolar, a)) ||
                           !model.trap[a].is_zero() || (a < 2 && model.rotates()) ||
                           std::ranges::any_of(model.components, has_walls);
    }
}

std::vector<std::string> Watchdog::inspect(const Measurement& measurement, double t) {
    noise_density_ +=
        std::exchange(new_noise_, 0) * measurement.observables.peak_density * stage_->model.count();
    if (!first_) {
        first_ = measurement.observables;
        // A cloud that starts clear of the edge was not meant to wrap around either, unless that is a tube's.
        const auto& dipolar = stage_->model.dipolar;
        const int open_axes = dipolar && dipolar->boundary == DipolarBoundary::tube ? 2 : stage_->grid.rank;
        for (int a = 0; a < open_axes; ++a)
            needs_margin_[a] |= measurement.edge[a] <= std::min(edge_threshold(measurement), 0.1);
    }
    // Causes come before their effects: noise at the grid's limit soon fills the box.
    constexpr std::array checks = {&Watchdog::check_kernel, &Watchdog::check_spectrum, &Watchdog::check_edge,
                                   &Watchdog::check_cut,    &Watchdog::check_frozen,   &Watchdog::check_mass,
                                   &Watchdog::check_energy};
    std::vector<std::string> warnings;
    for (Index n = 0; n < std::ssize(checks); ++n) {
        if (std::ranges::count(given_, n) > 0) continue;
        if (const std::string warning = (this->*checks[n])(measurement, t); !warning.empty()) {
            warnings.push_back(warning);
            given_.push_back(n);
        }
    }
    return warnings;
}

void Watchdog::keep(const io::Archive& archive) {
    archive("needs_margin", needs_margin_);
    archive("new_noise", new_noise_);
    archive("noise_density", noise_density_);
    archive("first", first_);
    archive("given", given_);
}

/// The highest of many points of noise is far above their mean.
double Watchdog::edge_threshold(const Measurement& now) const {
    return edge_limit + 30 * noise_density_ / now.observables.peak_density;
}

std::string Watchdog::check_kernel(const Measurement& /*now*/, double t) const {
    const auto& nonlocal = stage_->model.nonlocal;
    if (!nonlocal || t > stage_->start) return {};
    const std::string axes =
        axes_where(stage_->grid.rank, [&](int a) { return is_jagged(middle_line(*nonlocal->kernel, a)); });
    if (axes.empty()) return {};
    return fmt::format(
        "The grid does not resolve model.nonlocal.kernel in {}; raise grid.points, or write a "
        "kernel that narrow as model.contact.",
        axes);
}

std::string Watchdog::check_spectrum(const Measurement& now, double t) const {
    const Grid& grid = stage_->grid;
    const double noise =
        noise_density_ * grid.cell_volume() * static_cast<double>(grid.size()) / now.observables.mass;
    const std::string axes = axes_where(grid.rank, [&](int a) { return now.tail[a] > tail_limit + noise; });
    if (axes.empty()) return {};
    const double turn = stage_->evolve && t > stage_->start
                            ? stage_->evolve->dt * highest_kinetic_energy(grid, stage_->model)
                            : 0;
    const std::string cure = turn > 2 ? fmt::format(
                                            "shorten evolve.dt, in which the highest mode turns by {:.2g} "
                                            "radians, or else raise grid.points",
                                            turn)
                                      : "raise grid.points, or shorten evolve.dt if that does not help";
    return fmt::format(
        "The spectrum reaches the grid's limit of resolution in {}: at t = {:g}, {:.1e} of the mass is in "
        "the top third of the wave numbers; {}.",
        axes, t, std::ranges::max(now.tail), cure);
}

std::string Watchdog::check_edge(const Measurement& now, double t) const {
    if (stage_->model.absorber && t > 0) return {};
    const double limit = edge_threshold(now);
    std::array<double, 3> edge{};
    for (int a = 0; a < stage_->grid.rank; ++a) edge[a] = needs_margin_[a] ? now.edge[a] : 0;
    const std::string axes = axes_where(stage_->grid.rank, [&](int a) { return edge[a] > limit; });
    if (axes.empty()) return {};
    return fmt::format(
        "The density at the box edge in {} is {:.1e} of its peak at t = {:g}, so the cloud feels the "
        "periodic box; enlarge grid.box.",
        axes, std::ranges::max(edge), t);
}

std::string Watchdog::check_cut(const Measurement& now, double t) const {
    const auto& dipolar = stage_->model.dipolar;
    if (!dipolar || dipolar->boundary != DipolarBoundary::sphere) return {};
    // That of a Thomas-Fermi cloud.
    const double diameter = 2 * std::sqrt(7.0) * std::ranges::max(now.observables.width);
    if (diameter <= cut_radius(stage_->grid)) return {};
    return fmt::format(
        "The cloud is about {:.3g} across at t = {:g}, but the dipolar kernel is cut off at {:g}; "
        "use the boundary \"free\".",
        diameter, t, cut_radius(stage_->grid));
}

std::string Watchdog::check_frozen(const Measurement& now, double t) const {
    const auto& frequency = stage_->model.frozen_frequency;
    const Observables& found = now.observables;
    const double interaction = (2 * found.parts.contact + 2.5 * found.parts.lhy) / found.mass;
    if (!frequency || std::abs(interaction) <= frequency->at(t)) return {};
    return fmt::format(
        "An atom's interaction energy is {:.2g} times the trap's frequency along an axis that the grid lacks "
        "at t = {:g}, so the cloud is not frozen there; use a grid of three axes.",
        std::abs(interaction) / frequency->at(t), t);
}

std::string Watchdog::check_mass(const Measurement& now, double t) const {
    const double drift = std::abs(now.observables.mass / first_->mass - 1);
    if (drift <= drift_limit || stage_->model.loses_mass()) return {};
    return fmt::format(
        "The mass has drifted by {:.1e} of its value at t = {:g}; use the splitting scheme in double "
        "precision.",
        drift, t);
}

std::string Watchdog::check_energy(const Measurement& now, double t) const {
    if (!conserves_energy_) return {};
    // What goes with lost mass is not the time step's doing.
    const Observables& found = now.observables;
    const double drift = std::abs(found.energy - first_->energy - first_->mu * (found.mass - first_->mass));
    // The scale leaves out the terms that a constant would shift, and has a floor for a gas at rest.
    const EnergyParts& parts = first_->parts;
    const double lowest_mode = lowest_kinetic_energy(stage_->grid, stage_->model.components[0]);
    const double scale = std::max(parts.kinetic, found.parts.kinetic) + std::abs(parts.contact) +
                         std::abs(parts.dipolar) + std::abs(parts.lhy) + lowest_mode * found.mass;
    if (drift <= drift_limit * scale) return {};
    return fmt::format(
        "The energy has drifted by {:.1e} of its size at t = {:g}; shorten evolve.dt or raise evolve.order.",
        drift / scale, t);
}

std::vector<std::string> warnings_for(const Problem& problem) {
    const auto splits = [](const Stage& stage) {
        return !stage.evolve || stage.evolve->scheme == Scheme::splitting;
    };
    if (std::ranges::all_of(problem.stages, splits)) return {};
    return {
        "The predictor-corrector scheme is not unitary, and with rotation it is unstable at every time step; "
        "the instability grows fastest on fine grids. Use it only to reproduce published runs."};
}

}  // namespace undula::gpe
