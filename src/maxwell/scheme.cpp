#include "maxwell/scheme.hpp"

#include <cmath>
#include <utility>

#include "maxwell/plane_wave.hpp"
#include "maxwell/taps.hpp"

namespace undula::maxwell {
namespace {

void add_coefficients(Scheme& scheme) {
    const Matter& matter = scheme.matter;
    const auto varies = [&](const Property& property, const fdtd::Extremes& extremes) {
        return scheme.is_sampled ? !property.is_uniform() : extremes.least != extremes.most;
    };
    const bool loss_varies =
        varies(matter.conductivity, matter.conductivities) || scheme.surfaces.damps_any();
    const bool gain_varies = loss_varies || varies(matter.epsilon, matter.epsilons);
    const std::array needed{gain_varies, varies(matter.mu, matter.mus),
                            loss_varies || (gain_varies && matter.conductivities.most > 0)};
    for (int which = 0; which < 3; ++which) {
        if (!needed[which]) continue;
        scheme.coefficient_arrays[which] = scheme.layout.arrays.size();
        for (int axis = 0; axis < 3; ++axis) scheme.add_field(false);
    }
}

/// A layer has the nodes whose H lies in it.
void add_layers(Scheme& scheme) {
    const Index cells = scheme.problem.boundary.pml_cells;
    for (const auto& [a, side] : scheme.problem.boundary.layers()) {
        LayerPlan layer{.axis = a, .side = side, .box = scheme.stored_nodes()};
        layer.box[memory_axis(scheme.rank(), a)] =
            Range{0, cells} + side * (scheme.grid().axes[a].cells() - cells);
        layer.array = scheme.add_array(layer.box[0], 4 * layer.box.plane_size(), true);
        scheme.layers.push_back(layer);
    }
}

void add_poles(Scheme& scheme) {
    for (int n = 0; n < std::ssize(scheme.matter.pole_boxes); ++n) {
        const Box box = scheme.matter.pole_boxes[n] & scheme.stored_nodes();
        if (box.size() == 0) continue;
        const Index parts = scheme.oscillator(n).has_charge() ? 6 : 3;
        scheme.poles.push_back(
            {.pole = n, .box = box, .array = scheme.add_array(box[0], parts * box.plane_size(), true)});
        scheme.add_array(box[0], 3 * box.plane_size(), false);
    }
}

void add_point_sources(Scheme& scheme) {
    for (int n = 0; n < std::ssize(scheme.problem.sources); ++n) {
        const fdtd::Source& source = scheme.problem.sources[n];
        if (!source.is_point) continue;
        for (const auto& [node, weight] : nodes_of(scheme, source)) {
            if (!source.hard && scheme.is_held_by_profile(source.component, node)) continue;
            scheme.injections.push_back({tap_at(scheme, source.component, node), weight, n, source.hard});
            scheme.effects[n].acts = true;
        }
    }
}

}  // namespace

std::vector<FieldPointer> Scheme::media() const {
    const Materials& materials = problem.materials;
    std::vector fields{materials.epsilon, materials.mu, materials.conductivity};
    for (const Resonance& pole : materials.poles) fields.push_back(pole.plasma_frequency);
    return fields;
}

/// As if all that slows a wave lay in one place.
double Scheme::slowest_at(double frequency) const {
    double epsilon = matter.epsilons.most;
    for (const PolePlan& pole : poles)
        epsilon += std::pow(matter.largest_plasma_frequencies[pole.pole], 2) *
                   std::max(problem.materials.poles[pole.pole].response(frequency), 0.0);
    return 1 / std::sqrt(epsilon * matter.mus.most);
}

std::string Scheme::hazard() const {
    if (!surfaces.enter_layers) return {};
    return "the surface of a material with a pole runs into the PML, which can amplify the waves on it; end "
           "the material before the layer, or raise the pole's linewidth";
}

Oscillator<double> Scheme::oscillator(int pole) const {
    const Resonance& resonance = problem.materials.poles[pole];
    const double loss = pi * resonance.linewidth * dt;
    return {.keep = (1 - loss) / (1 + loss),
            .pull = std::pow(2 * pi * resonance.frequency * dt, 2) / (1 + loss)};
}

double Scheme::strength(int pole, double plasma_frequency) const {
    const double omega = 2 * pi * plasma_frequency;
    return omega * dt * omega * cell() / (1 + pi * problem.materials.poles[pole].linewidth * dt);
}

Index most_ranks(const Problem& problem) {
    return std::max<Index>(problem.boundary.lines(problem.grid)[0].nodes / 2, 1);
}

Scheme discretise(Problem problem, const Resources& resources, bool hurry, const Team& team) {
    const int threads = threads_of(resources);
    Scheme scheme;
    scheme.problem = std::move(problem);
    scheme.lay_out(resources.precision, 6, hurry, team);
    scheme.matter = survey_matter(scheme.problem, !scheme.is_sampled, threads, team);
    const Matter& matter = scheme.matter;
    scheme.speed = {.least = 1 / std::sqrt(matter.epsilons.most * matter.mus.most),
                    .most = 1 / std::sqrt(matter.epsilons.least * matter.mus.least)};
    scheme.set_clock(matter.longest_step, matter.is_limited_by_poles ? "with these poles and" : "at");
    add_layers(scheme);
    add_poles(scheme);
    scheme.surfaces = find_surfaces(scheme, threads);
    add_coefficients(scheme);
    scheme.add_profiles(threads, team);
    add_point_sources(scheme);
    for (PlaneWave& wave : scheme.problem.plane_waves)
        scheme.backgrounds.push_back(find_background(wave, scheme, threads, team));
    return scheme;
}

}  // namespace undula::maxwell
