#include "maxwell/stage.hpp"

namespace undula::maxwell {
namespace {

using fdtd::rounded_down;

template <class Real>
std::vector<Real> coefficients_of(const LayerPlan& layer, const Scheme& scheme, const Scene<Real>& scene) {
    const fdtd::Cpml cpml = scheme.cpml(layer.axis);
    const int axis = memory_axis(scheme.rank(), layer.axis);
    const Index cells = layer.box[axis].size();
    std::vector<Real> coefficients(4 * cells);
    for (const Kind kind : {electric, magnetic}) {
        for (Index n = 0; n < cells; ++n) {
            const Index node = layer.box[axis].begin + n;
            const auto [keep, gain] =
                cpml.at(layer.depth_at(axis, static_cast<double>(node) + 0.5 * int{kind}));
            coefficients[2 * kind * cells + n] = static_cast<Real>(keep);
            coefficients[(2 * kind + 1) * cells + n] =
                static_cast<Real>(gain * scene.scale_at(kind, axis, node));
        }
    }
    return coefficients;
}

template <class Real>
Fields<Real> fields_in(const fdtd::Bank& bank) {
    Fields<Real> fields{.ring = bank[0].as<Real>()};
    for (int n = 0; n < 6; ++n) fields.arrays[n] = bank[n].as<Real>().data;
    return fields;
}

}  // namespace

template <class Real>
Stage<Real>::Stage(const Scheme& scheme, const fdtd::Plan& plan, const Device& device)
    : scheme_(&scheme),
      device_(device),
      tables_(device, plan.tables_on_device),
      sources_(scheme, plan.batch, tables_),
      receivers_(scheme, plan.batch, device, tables_),
      fluxes_(scheme, plan.batch, device, tables_) {
    std::ranges::copy(scheme.lines, scene_.lines);
    for (int axis = 0; axis < 3; ++axis)
        scene_.inner[axis] = scheme.lines[axis].periodic() ? Range{-fdtd::far, fdtd::far}
                                                           : scheme.lines[axis].all().widened(-1);
    scene_.pitch = static_cast<int>(scheme.pitch);
    for (int a = 0; a < scheme.rank(); ++a)
        scene_.scale[memory_axis(scheme.rank(), a)] = rounded_down<Real>(scheme.scale(a));

    const double epsilon = scheme.matter.epsilons.least;
    const double conductivity = scheme.matter.conductivities.least;
    scene_.medium.uniform[electric] = rounded_down<Real>(scheme.electric_gain(epsilon, conductivity));
    scene_.medium.uniform[magnetic] = rounded_down<Real>(scheme.magnetic_gain(scheme.matter.mus.least));
    scene_.medium.uniform[keeping] = static_cast<Real>(scheme.keep(epsilon, conductivity));

    for (const LayerPlan& layer : scheme.layers) {
        const int axis = memory_axis(scheme.rank(), layer.axis);
        scene_.inner[axis] = scene_.inner[axis] & (layer.side == 0 ? Range{layer.box[axis].end, fdtd::far}
                                                                   : Range{0, layer.box[axis].begin});
        Layer<Real>& staged = scene_.layers[axis][layer.side];
        staged.box = scheme.in_window(layer.box);
        staged.part = layer.box.plane_size();
        staged.cells = static_cast<int>(scheme.problem.boundary.pml_cells);
        staged.coefficients = tables_.keep(coefficients_of(layer, scheme, scene_));
    }
    for (const PolePlan& pole : scheme.poles) {
        Pole<Real>& staged = scene_.poles[scene_.pole_count++];
        const auto [keep, pull] = scheme.oscillator(pole.pole);
        staged.box = scheme.in_window(pole.box);
        staged.oscillator = {.keep = static_cast<Real>(keep), .pull = rounded_down<Real>(pull)};
    }
}

template <class Real>
Scene<Real> Stage<Real>::scene(const fdtd::Bank& from, const fdtd::Bank& to) const {
    Scene<Real> scene = scene_;
    scene.from = fields_in<Real>(from);
    scene.to = fields_in<Real>(to);
    scene.medium.ring = {.capacity = fdtd::far, .shift = fdtd::far / 2};  // in case it has no array
    for (int which = 0; which < 3; ++which) {
        const auto first = scheme_->coefficient_arrays[which];
        for (int axis = 0; axis < 3 && first; ++axis) {
            scene.medium.ring = from[*first + axis].template as<Real>();
            scene.medium.arrays[3 * which + axis] = scene.medium.ring.data;
        }
    }
    for (const LayerPlan& layer : scheme_->layers) {
        Layer<Real>& staged = scene.layers[memory_axis(scheme_->rank(), layer.axis)][layer.side];
        staged.values = from[layer.array].as<Real>();
        staged.next = to[layer.array].as<Real>();
    }
    for (int n = 0; n < scene.pole_count; ++n) {
        const std::size_t array = scheme_->poles[n].array;
        scene.poles[n].values = from[array].as<Real>();
        scene.poles[n].next = to[array].as<Real>();
        scene.poles[n].strengths = from[array + 1].as<Real>();
    }
    return scene;
}

template class Stage<float>;
template class Stage<double>;

}  // namespace undula::maxwell
