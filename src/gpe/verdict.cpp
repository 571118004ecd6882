#include "gpe/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gpe/report.hpp"

namespace undula::gpe {
namespace {

/// The terms of the energy's slope as the cloud shrinks, which add up to 0 in a stationary state. There are
/// none if the energy does not scale so simply, or the cloud fills the box.
std::vector<double> virial_terms(const Stage& stage, const Measurement& found) {
    const Model& model = stage.model;
    const bool has_images = model.dipolar && model.dipolar->boundary != DipolarBoundary::free;
    if (model.has_potential() || model.nonlocal || has_images) return {};
    for (int a = 0; a < stage.grid.rank; ++a) {
        if (model.trap[a].is_zero() && found.edge[a] > 1e-3) return {};
    }
    const EnergyParts& parts = found.observables.parts;
    const int d = stage.grid.rank;
    return {2 * parts.kinetic, -2 * parts.potential, d * parts.contact, 3 * parts.dipolar,
            1.5 * d * parts.lhy};
}

const char* cure_for_collapse(const Measurement& found) {
    const EnergyParts& parts = found.observables.parts;
    if (parts.dipolar != 0 && std::ranges::max(found.edge) > 0.1)
        return "it sits on the box edge, so enlarge grid.box, or start from an initial.psi that vanishes "
               "there";
    if (parts.lhy > 0) return "the LHY term should hold it up at a smaller size, so raise grid.points";
    return "weaken the attraction, add the LHY term or start nearer a metastable state, or raise grid.points "
           "if the state should be that narrow";
}

std::string failure_of(const Descent& descent, double tolerance, double unit) {
    const std::string shortfall =
        fmt::format("after {} iterations its residual is {:.1e}, and ground_state.tolerance is {:.1e}",
                    descent.iterations, descent.residual / unit, tolerance / unit);
    switch (descent.verdict) {
    case Verdict::collapsed:
        return fmt::format(
            "the cloud collapsed to the scale of the grid, with {:.1e} of its mass in the top third of the "
            "wave numbers; {}",
            std::max(std::ranges::max(descent.found.tail), descent.found.attracted_tail),
            cure_for_collapse(descent.found));
    case Verdict::overflowed:
        return "the ground state did not converge: it stopped being finite; check the sizes of the model's "
               "terms";
    case Verdict::stalled:
        return fmt::format(
            "the ground state did not converge: {}, but it has stopped falling; raise the tolerance",
            shortfall);
    case Verdict::adrift:
        return fmt::format(
            "the ground state did not converge: {}, but the box edge pulls at the cloud; enlarge grid.box or "
            "raise the tolerance",
            shortfall);
    case Verdict::exhausted:
        return fmt::format(
            "the ground state did not converge: {}; raise ground_state.max_iterations or the tolerance",
            shortfall);
    default: return {};
    }
}

}  // namespace

Judgement judge(const Relaxation& relaxation, const Stage& stage, const Units& units) {
    const Descent& best = relaxation.best();
    const double mass = best.found.observables.mass;
    Judgement judgement{.state = {.observables = in_units(best.found.observables, units),
                                  .iterations = best.iterations,
                                  .residual = best.residual / units.energy_size},
                        .failure = failure_of(best, relaxation.tolerance, units.energy_size)};
    if (best.verdict != Verdict::converged) return judgement;

    if (best.residual > relaxation.tolerance) {
        judgement.warnings.push_back(fmt::format(
            "The ground state's residual stopped falling at {:.1e}, above the default tolerance; set "
            "ground_state.tolerance if that will do, or enlarge grid.box if the cloud is untrapped.",
            judgement.state.residual));
    }
    double virial = 0;
    double size = 0;
    for (const double term : virial_terms(stage, best.found)) {
        virial += term / mass;
        size += std::abs(term) / mass;
    }
    if (size > 0) judgement.state.virial = virial / units.energy_size;
    if (std::abs(virial) > 1e-4 * size + 30 * best.residual) {
        judgement.warnings.push_back(
            fmt::format("The ground state misses the virial identity by {:.1e} of its terms; raise "
                        "grid.points or enlarge grid.box.",
                        std::abs(virial) / size));
    }
    const auto failed = std::ranges::count_if(relaxation.starts, [](const Descent& descent) {
        return descent.verdict != Verdict::converged && descent.verdict != Verdict::stopped;
    });
    if (failed > 0) {
        judgement.warnings.push_back(fmt::format(
            "{} of {} starts collapsed or did not converge; the ground state is the lowest of the others.",
            failed, relaxation.starts.size()));
    }
    return judgement;
}

}  // namespace undula::gpe
