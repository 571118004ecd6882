#include "maxwell/surfaces.hpp"

#include "maxwell/scheme.hpp"

namespace undula::maxwell {
namespace {

/// The damping's rate over the layer's own. Lossless films and slots need 10, and some grow again at 100.
constexpr double relative_rate = 20;

/// The permittivity that a component of E has in a box, at the frequency that the layers are tuned to.
class Dispersion {
public:
    Dispersion(const Scheme& scheme, int axis, const Box& box, int threads)
        : epsilon_(scheme.matter.epsilon.sample(axis, box, threads)) {
        for (const PolePlan& pole : scheme.poles) {
            if ((pole.box & box).size() == 0) continue;
            poles_.push_back({scheme.matter.plasma_frequencies[pole.pole].sample(axis, box, threads),
                              scheme.problem.materials.poles[pole.pole].response(scheme.pml_frequency)});
        }
    }

    double epsilon(const Node& node) const { return epsilon_[node]; }

    bool is_metal(const Node& node) const {
        double permittivity = epsilon_[node];
        for (const auto& [plasma_frequency, response] : poles_) {
            if (const double f = plasma_frequency[node]; f > 0) permittivity += f * f * response;
        }
        return permittivity < 0;
    }

    bool is_uniform() const {
        const auto is_even = [](const Samples& s) { return s.extremes.least == s.extremes.most; };
        return is_even(epsilon_) && std::ranges::all_of(poles_, is_even, &Term::plasma_frequency);
    }
    bool has_poles() const {
        return std::ranges::any_of(poles_,
                                   [](const Term& t) { return t.plasma_frequency.extremes.most > 0; });
    }

private:
    struct Term {
        Samples plasma_frequency;
        double response;
    };

    Samples epsilon_;
    std::vector<Term> poles_;
};

}  // namespace

Surfaces find_surfaces(const Scheme& scheme, int threads) {
    Surfaces found;
    if (scheme.poles.empty() || scheme.is_sampled) return found;
    for (const LayerPlan& layer : scheme.layers) {
        Box face = layer.box;
        Range& depth = face[memory_axis(scheme.rank(), layer.axis)];
        depth.end = depth.begin + 1;
        for (int axis = 0; axis < scheme.rank(); ++axis) {
            if (axis == layer.axis) continue;
            const Dispersion medium(scheme, axis, face, threads);
            if (!medium.has_poles() || medium.is_uniform()) continue;
            found.enter_layers = true;
            bool& is_damped = found.is_damped[axis][layer.axis][layer.side];
            for (Index n = 0; n < face.size() && !is_damped; ++n) {
                Node next = face.node_at(n);
                ++next[memory_axis(scheme.rank(), axis)];
                is_damped = medium.is_metal(face.node_at(n)) != medium.is_metal(next);
            }
        }
    }
    return found;
}

Samples damped_conductivity(const Scheme& scheme, int axis, const Box& box, int threads) {
    Samples own = scheme.matter.conductivity.sample(axis, box, threads);
    if (!scheme.surfaces.damps(axis)) return own;
    Samples sum{.box = box, .values = std::vector<double>(box.size())};
    each_node(box, threads, [&](const Node& node, Index n, int) { sum.values[n] = own[node]; });
    for (const LayerPlan& layer : scheme.layers) {
        const Box part = layer.box & box;
        if (!scheme.surfaces.is_damped[axis][layer.axis][layer.side] || part.size() == 0) continue;
        const Dispersion medium(scheme, axis, part, threads);
        const fdtd::Cpml cpml = scheme.cpml(layer.axis);
        const int normal = memory_axis(scheme.rank(), layer.axis);
        each_node(part, threads, [&](const Node& node, Index, int) {
            if (!medium.is_metal(node)) return;
            const double depth = layer.depth_at(normal, static_cast<double>(node[normal]));
            sum.values[sum.place_of(node)] += relative_rate * cpml.rate(depth) * medium.epsilon(node);
        });
    }
    return sum;
}

}  // namespace undula::maxwell
