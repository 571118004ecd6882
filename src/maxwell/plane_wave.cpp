#include "maxwell/plane_wave.hpp"

#include <fmt/core.h>

#include <cmath>
#include <complex>

#include "core/complex.hpp"
#include "maxwell/taps.hpp"
#include "undula/error.hpp"

namespace undula::maxwell {
namespace {

constexpr Index absorber_cells = 128;

/// The sign with which the slope along `axis` of the third component of H drives the component `e` of E. The
/// slope of that E drives that H likewise.
int coupling(int axis, int e) {
    return e == across(axis, 0) ? -1 : 1;
}

/// A component's nodes on a face, if it lies along that face and is electric, or else just outside it.
Box nodes_at(const PlaneWave& wave, const Scheme& scheme, int axis, int side, int component) {
    Box box = Box::at({});
    for (int a = 0; a < scheme.rank(); ++a) {
        const int in_memory = memory_axis(scheme.rank(), a);
        const auto [low, high] = wave.corners[a];
        if (a == axis) {
            box[in_memory] = Range{0, 1} + (side == 1 ? high : (component < 3 ? low : low - 1));
        } else {
            box[in_memory] = {low, components[component].is_shifted[a] ? high : high + 1};
            if (!wave.has_face[a][0] && !wave.has_face[a][1])
                box[in_memory] = box[in_memory] & scheme.lines[in_memory].all();
        }
    }
    return box;
}

/// Calls `use(axis, side, e, h)` for each pair of components that meet across a face.
template <class Use>
void each_pair(const PlaneWave& wave, const Use& use) {
    for (int axis = 0; axis < 3; ++axis) {
        for (int side = 0; side < 2; ++side) {
            for (int n = 0; n < 2 && wave.has_face[axis][side]; ++n)
                use(axis, side, across(axis, n), 3 + across(axis, 1 - n));
        }
    }
}

Index length_of(const PlaneWave& wave) {
    return wave.has_face[wave.axis][1 - wave.entry_side()]
               ? wave.corners[wave.axis][1] - wave.corners[wave.axis][0]
               : 0;
}

/// Compares the medium in boxes with a background.
struct Comparison {
    const Scheme& scheme;
    const Background& background;
    int threads;

    bool departs(const Property& property, int component, const Box& box, double value,
                 double tolerance) const {
        const fdtd::Extremes found = property.sample(component % 3, box, threads).extremes;
        return found.least < value - tolerance || found.most > value + tolerance;
    }
    bool has_loss(int e, const Box& box) const {
        const auto acts = [&](const Property& pole) { return departs(pole, e, box, 0, 1e-4 / scheme.dt); };
        return std::ranges::any_of(scheme.matter.plasma_frequencies, acts) ||
               departs(scheme.matter.conductivity, e, box, 0, 1e-6 / scheme.dt);
    }
    bool differs(int component, const Box& box) const {
        if (component >= 3)
            return departs(scheme.matter.mu, component, box, background.mu, 1e-3 * background.mu);
        return has_loss(component, box) ||
               departs(scheme.matter.epsilon, component, box, background.epsilon, 1e-3 * background.epsilon);
    }
};

/// Whether this rank finds another medium a cell or more beyond a face, for the wave's own components.
bool leaves_out_matter(const PlaneWave& wave, const Comparison& comparison, const Team& team) {
    const Grid& grid = comparison.scheme.grid();
    for (Box rest : fdtd::parts_to_read(grid, true, team)) {
        for (int a = 0; a < grid.rank; ++a) {
            const int axis = memory_axis(grid.rank, a);
            const Range inside{wave.has_face[a][0] ? wave.corners[a][0] - 1 : 0,
                               wave.has_face[a][1] ? wave.corners[a][1] + 1 : fdtd::far};
            for (const Range& beyond : {Range{0, inside.begin}, Range{inside.end, fdtd::far}}) {
                Box box = rest;
                box[axis] = box[axis] & beyond;
                if (box.size() > 0 && (comparison.differs(wave.polarisation, box) ||
                                       comparison.differs(6 - wave.axis - wave.polarisation, box)))
                    return true;
            }
            rest[axis] = rest[axis] & inside;
        }
    }
    return false;
}

}  // namespace

Background find_background(PlaneWave& wave, const Scheme& scheme, int threads, const Team& team) {
    const Matter& matter = scheme.matter;
    const int magnetic_axis = 3 - wave.axis - wave.polarisation;
    const auto at_entry = [&](const Property& property, int component) {
        const Box face = nodes_at(wave, scheme, wave.axis, wave.entry_side(), component);
        return property.sample(component % 3, Box::at(face.node_at(0)), 1).values.front();
    };
    Background background{.epsilon = at_entry(matter.epsilon, wave.polarisation),
                          .mu = at_entry(matter.mu, 3 + magnetic_axis)};
    if (scheme.is_sampled) return background;

    const Comparison comparison{scheme, background, threads};
    each_pair(PlaneWave(wave), [&](int axis, int side, int e, int h) {
        const Box face = nodes_at(wave, scheme, axis, side, e);
        if (!comparison.differs(e, face) && !comparison.differs(h, nodes_at(wave, scheme, axis, side, h)))
            return;
        if (side != wave.entry_side() && !wave.has_sides() &&
            !scheme.lines[memory_axis(scheme.rank(), axis)].periodic()) {
            wave.has_face[axis][side] = false;
            background.has_lost_exit = true;
            return;
        }
        throw InputError(fmt::format(
            "{}: its face at {} = {:g} meets {}, but a plane wave needs one lossless medium all around its "
            "box; enclose the whole structure, or make the sides periodic and span them",
            wave.label, axis_names[axis], scheme.grid().axes[axis].node(wave.corners[axis][side]),
            comparison.has_loss(e, face) ? "a pole or a conductivity"
                                         : "more than one permittivity or permeability"));
    });
    background.leaves_out_matter = team.any(leaves_out_matter(wave, comparison, team));
    return background;
}

bool is_total(const PlaneWave& wave, const Scheme& scheme, int component, const Node& node) {
    for (int a = 0; a < scheme.rank(); ++a) {
        const Index halves =
            2 * node[memory_axis(scheme.rank(), a)] + (components[component].is_shifted[a] ? 1 : 0);
        if ((wave.has_face[a][0] && halves < 2 * wave.corners[a][0]) ||
            (wave.has_face[a][1] && halves > 2 * wave.corners[a][1]))
            return false;
    }
    return true;
}

IncidentWave::IncidentWave(const Scheme& scheme, std::size_t number)
    : scheme_(&scheme),
      wave_(&scheme.problem.plane_waves[number]),
      background_(scheme.backgrounds[number]),
      length_(length_of(*wave_)),
      e_(length_ + absorber_cells + 2),
      h_(e_.size()),
      memories_(2 * absorber_cells) {
    const fdtd::Cpml cpml{
        .thickness = absorber_cells * scheme.grid().axes[wave_->axis].spacing(),
        .speed = 2 / std::sqrt(background_.epsilon * background_.mu),  // for the square of its echo
        .dt = scheme.dt};
    for (Index n = 1; n <= 2 * absorber_cells; ++n)
        absorber_.push_back(cpml.at(static_cast<double>(n) / (2 * absorber_cells)));
}

Index IncidentWave::channels(const PlaneWave& wave) {
    return wave.has_sides() ? 2 * (length_of(wave) + 2) : 4;
}

double IncidentWave::injection_count(const PlaneWave& wave, const Scheme& scheme) {
    double count = 0;
    each_pair(wave, [&](int axis, int side, int e, int) {
        count += static_cast<double>(nodes_at(wave, scheme, axis, side, e).size());
    });
    return count;
}

int IncidentWave::channel_of(Kind kind, Index distance) const {
    return static_cast<int>(2 * (wave_->has_sides() ? distance : std::min<Index>(distance, 1)) + kind);
}

void IncidentWave::add_injections(std::vector<Injection>& injections, int first_channel) const {
    const PlaneWave& wave = *wave_;
    const int along = memory_axis(scheme_->rank(), wave.axis);
    const Index entry = wave.corners[wave.axis][wave.entry_side()];
    const int incident_h = 6 - wave.axis - wave.polarisation;
    each_pair(wave, [&](int axis, int side, int e, int h) {
        const double weight = -coupling(axis, e) * (2 * side - 1) * scheme_->scale(axis);
        // Each of the two is driven by the incident part of the other.
        for (const auto& [driven, other] : {std::pair{e, h}, std::pair{h, e}}) {
            if (other != wave.polarisation && other != incident_h) continue;
            const Box nodes = nodes_at(wave, *scheme_, axis, side, driven);
            const Box partners = nodes_at(wave, *scheme_, axis, side, other);
            const Box free = scheme_->free_nodes(driven);
            const Kind kind = other < 3 ? electric : magnetic;
            const double sign = kind == electric ? 1 : -coupling(wave.axis, wave.polarisation) * wave.sign;
            for (Index n = 0; n < nodes.size(); ++n) {
                const Node node = folded(*scheme_, driven, nodes.node_at(n)).node;
                const Index distance = wave.sign * (partners.node_at(n)[along] - entry) +
                                       (kind == magnetic && wave.sign > 0 ? 1 : 0);
                if (free.contains(node))
                    injections.push_back({tap_at(*scheme_, driven, node), weight * sign,
                                          first_channel + channel_of(kind, distance)});
            }
        }
    });
}

/// The signal is the source's own component, E or H, at the entry.
double IncidentWave::field_at(Index level) const {
    const fdtd::Source& source = scheme_->problem.sources[wave_->source];
    const double impedance = -coupling(wave_->axis, wave_->polarisation) * wave_->sign *
                             std::sqrt(background_.mu / background_.epsilon);
    return (source.component < 3 ? 1 : impedance) * source.signal(static_cast<double>(level) * scheme_->dt);
}

void IncidentWave::step(Index level, std::span<double> signals) {
    const auto write = [&](Kind kind, const std::vector<double>& values) {
        for (Index m = 0; m <= length_ + kind;
             m += wave_->has_sides() ? 1 : std::max<Index>(length_ + kind, 1))
            signals[channel_of(kind, m)] = values[m];
    };
    // A difference at so many half cells from the entry.
    const auto stretched = [&](double difference, Index halves) {
        const Index n = halves - 2 * length_ - 3;
        if (n < 0) return difference;
        return difference +
               (memories_[n] = absorber_[n].keep * memories_[n] + absorber_[n].gain * difference);
    };
    const double scale = scheme_->scale(wave_->axis);
    const double gain_h = scale * scheme_->magnetic_gain(background_.mu);
    const double gain_e = scale * scheme_->electric_gain(background_.epsilon, 0);

    write(electric, e_);
    for (Index m = 1; m < std::ssize(h_); ++m) h_[m] -= gain_h * stretched(e_[m] - e_[m - 1], 2 * m - 1);
    for (Index m = 1; m + 1 < std::ssize(e_); ++m) e_[m] -= gain_e * stretched(h_[m + 1] - h_[m], 2 * m);
    const double before = std::exchange(e_[0], field_at(level + 1));
    h_[0] = h_[1] + (e_[0] - before) / gain_e;  // which would have made that change
    write(magnetic, h_);
}

void IncidentWave::keep(const io::Archive& archive) {
    archive.fixed("e", e_);
    archive.fixed("h", h_);
    archive.fixed("memories", memories_);
}

/// On the grid, H half a cell on lags by k dx/2, where sin(k dx/2) = sin(omega dt/2) dx/(c dt).
IncidentWave::Spectrum IncidentWave::spectrum(const std::vector<double>& frequencies, Index level) const {
    const double dt = scheme_->dt;
    std::vector<std::complex<double>> sums(frequencies.size());
    double most = 0;
    for (Index k = 1; k <= level; ++k) {
        const double value = dt * field_at(k);
        most += std::abs(value);
        for (std::size_t n = 0; n < sums.size() && value != 0; ++n) {
            const auto phase = cis_pi(-2 * frequencies[n] * (static_cast<double>(k) * dt));
            sums[n] += value * std::complex(phase.re, phase.im);
        }
    }
    const double slowness =
        std::sqrt(background_.epsilon * background_.mu) * scheme_->grid().axes[wave_->axis].spacing() / dt;
    Spectrum found;
    for (std::size_t n = 0; n < sums.size(); ++n) {
        const double sine = std::min(slowness * std::abs(std::sin(pi * frequencies[n] * dt)), 1.0);
        found.intensity.push_back(std::norm(sums[n]) *
                                  std::sqrt(background_.epsilon / background_.mu * (1 - sine * sine)));
        found.share.push_back(most > 0 ? std::abs(sums[n]) / most : 0);
    }
    return found;
}

}  // namespace undula::maxwell
