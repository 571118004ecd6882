#include "maxwell/fill.hpp"

#include "fdtd/fill.hpp"

namespace undula::maxwell {
namespace {

using fdtd::Block;
using fdtd::rounded_down;

/// One of the three kinds in a `Medium`, for the component along `axis`.
template <class Real>
void write_coefficients(const Scheme& scheme, int which, int axis, const Block<Real>& block, int threads) {
    const Matter& matter = scheme.matter;
    const auto write = [&](const auto& value) {
        each_node(block.box, threads, [&](const Node& node, Index, int) { *block.at(node) = value(node); });
    };
    if (which == magnetic) {
        const Samples mu = matter.mu.sample(axis, block.box, threads);
        return write([&](const Node& node) { return rounded_down<Real>(scheme.magnetic_gain(mu[node])); });
    }
    const Samples epsilon = matter.epsilon.sample(axis, block.box, threads);
    const Samples conductivity = damped_conductivity(scheme, axis, block.box, threads);
    write([&](const Node& node) {
        return which == electric ? rounded_down<Real>(scheme.electric_gain(epsilon[node], conductivity[node]))
                                 : static_cast<Real>(scheme.keep(epsilon[node], conductivity[node]));
    });
}

template <class Real>
void write_strengths(const Scheme& scheme, int pole, const Block<Real>& block, int threads) {
    for (int axis = 0; axis < 3; ++axis) {
        const Samples frequency = scheme.matter.plasma_frequencies[pole].sample(axis, block.box, threads);
        each_node(block.box, threads, [&](const Node& node, Index, int) {
            block.at(node)[axis * block.box.plane_size()] =
                rounded_down<Real>(scheme.strength(pole, frequency[node]));
        });
    }
}

}  // namespace

template <class Real>
void fill(const Scheme& scheme, fdtd::Store& store, int threads) {
    const fdtd::Filler<Real> filler(scheme, store, threads);
    for (int n = 0; n < 6; ++n) {
        if (const FieldPointer& field = scheme.problem.initial[n])
            filler.sample(n, *field, components[n].lags ? -scheme.dt / 2 : 0, scheme.free_nodes(n));
    }
    for (int which = 0; which < 3; ++which) {
        const auto first = scheme.coefficient_arrays[which];
        for (int axis = 0; axis < 3 && first; ++axis)
            filler.write(*first + axis, scheme.stored_nodes(), scheme.pitch, [&](const Block<Real>& block) {
                write_coefficients(scheme, which, axis, block, threads);
            });
    }
    for (const PolePlan& pole : scheme.poles)
        filler.write(pole.array + 1, pole.box, pole.box[2].size(),
                     [&](const Block<Real>& block) { write_strengths(scheme, pole.pole, block, threads); });
    filler.sample_profiles();
}

template void fill<float>(const Scheme&, fdtd::Store&, int);
template void fill<double>(const Scheme&, fdtd::Store&, int);

}  // namespace undula::maxwell
