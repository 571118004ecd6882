#include "gpe/mixture.hpp"

#include "gpe/mixture_pass.hpp"

namespace undula::gpe {
namespace {

template <class Real, int Count>
Mixing<Real, Count> mixing(const Model& model, double t, double duration) {
    if (!model.coupling) return {};
    const auto matrix = model.coupling->flow(t, duration);
    Mixing<Real, Count> result{.active = true};
    for (int j = 0; j < Count; ++j) {
        for (int k = 0; k < Count; ++k) result.matrix[j][k] = rounded<Real>(matrix[j][k]);
    }
    return result;
}

template <class Real, int Count>
MixtureKick<Real, Count> mixture_kick(Flows<Real>& flows, const Pass& pass) {
    Hamiltonian<Real>& hamiltonian = flows.hamiltonian();
    const Model& model = hamiltonian.model();
    const Kick<Real> first = flows.kick(pass);
    const double t = pass.kick->time;
    MixtureKick<Real, Count> kick{.active = true, .rate = first.rate, .first = first.local};
    for (int j = 0; j < Count; ++j) {
        kick.inertia[j] = static_cast<Real>(model.components[j].inertia / model.components[0].inertia);
        kick.potentials[j] = flows.potential(pass.axis, t, j);
        for (int k = 0; k < Count; ++k) kick.contact[j][k] = static_cast<Real>(model.contact[j][k].at(t));
    }
    return kick;
}

template <class Real, int Count>
Launch kick_some(Flows<Real>& flows, const Components<Real>& psi, const Pass& pass) {
    Hamiltonian<Real>& hamiltonian = flows.hamiltonian();
    const Model& model = hamiltonian.model();
    fft::LineGrid<Real>& lines = flows.lines(pass.axis);
    MixturePass<Real, Count> bare;
    for (int j = 0; j < Count; ++j) bare.fields[j] = lines.view(pass.axis, psi[j]);

    MixturePass<Real, Count> program = bare;
    for (int j = 0; j < Count; ++j) program.before[j] = flows.drift(pass.before, j);
    program.decay_before = flows.decay(pass);
    if (pass.kick) {
        const auto [t, duration, lead] = *pass.kick;
        if (model.has_long_range()) {
            lines.run(pass.axis, program);
            program = bare;
            program.long_range =
                lines.view(pass.axis, hamiltonian.long_range(psi, t, nullptr, flows.side_of(pass.axis)));
        }
        program.mixing_before = mixing<Real, Count>(model, t, lead);
        program.kick = mixture_kick<Real, Count>(flows, pass);
        program.mixing_after = mixing<Real, Count>(model, t, duration - lead);
        program.decay_after = flows.decay(pass);
    }
    for (int j = 0; j < Count; ++j) program.after[j] = flows.drift(pass.after, j);
    return flows.launch(pass.axis, program);
}

/// Calls `use.operator()<Count>()`.
template <class Use>
auto with_count(int count, const Use& use) {
    static_assert(max_components == 4);
    if (count == 2) return use.template operator()<2>();
    return count == 3 ? use.template operator()<3>() : use.template operator()<4>();
}

}  // namespace

template <class Real>
void prepare_mixture(Flows<Real>& flows, int axis) {
    with_count(flows.hamiltonian().model().count(),
               [&]<int Count>() { flows.lines(axis).template prepare<MixturePass<Real, Count>>(axis); });
}

template <class Real>
Launch kick_mixture(Flows<Real>& flows, const Components<Real>& psi, const Pass& pass) {
    return with_count(psi.count, [&]<int Count>() { return kick_some<Real, Count>(flows, psi, pass); });
}

template void prepare_mixture(Flows<float>&, int);
template void prepare_mixture(Flows<double>&, int);
template Launch kick_mixture(Flows<float>&, const Components<float>&, const Pass&);
template Launch kick_mixture(Flows<double>&, const Components<double>&, const Pass&);

}  // namespace undula::gpe
