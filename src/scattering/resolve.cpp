#include "scattering/resolve.hpp"

#include <algorithm>
#include <array>

#include "scattering/radial.hpp"
#include "undula/error.hpp"

namespace undula::scattering {
namespace {

/// The on-shell momenta keep clear of the end of a finite mesh.
Scales stretched(Scales scales, double highest_momentum) {
    if (scales.mesh.kind == MeshRule::Kind::finite)
        scales.mesh.scale = std::max(scales.mesh.scale, 1.02 * highest_momentum);
    return scales;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double worst = 0;
    for (std::size_t n = 0; n < a.size(); ++n) worst = worse(worst, std::abs(a[n] - b[n]));
    return worst;
}

/// The choice of a mesh, or of a radial grid, for one potential.
class Ladder {
public:
    Ladder(const Problem& problem, const std::vector<Channel>& channels, const Device& device,
           const Poll& poll)
        : problem_(&problem),
          device_(device),
          options_{.mass = problem.kinematics.mass(), .channels = channels, .poll = poll},
          scales_(problem.scales()) {
        const double highest = problem.highest_momentum();
        if (const auto* chiral = std::get_if<Chiral>(&problem.potential)) {
            options_.potential = std::make_shared<ChiralPotential>(*chiral);
            scales_ = stretched(scales_, highest);
        } else if (const auto* local = std::get_if<Problem::Local>(&problem.potential)) {
            options_.potential = *local;
        } else {
            options_.potential = std::get<Problem::Momentum>(problem.potential);
        }
        options_.threshold = scales_.threshold;

        constexpr int most = 24;
        const double lowest = problem.kinematics.momentum(problem.lowest_energy);
        for (int n = 0; n < std::min<Index>(most, std::ssize(problem.energies)); ++n) {
            probes_.push_back(problem.energies.size() <= most
                                  ? problem.kinematics.momentum(problem.energies[n])
                                  : std::lerp(lowest, highest, std::pow(n / (most - 1.0), 1.5)));
        }
        probes_.insert(probes_.end(), {scales_.threshold, threshold_points * scales_.threshold});
    }

    Resolved on_mesh(const MeshRule& rule, bool by_lu) const {
        MeshMethodOptions options = options_;
        options.rule = rule;
        options.by_lu = by_lu;
        options.keeps_all_nodes = by_lu && problem_->has_spin();  // as in the textbook
        return {.method = mesh_method(device_, std::move(options)), .rule = rule};
    }

    MeshRule rule(const MeshRequest& request) const { return request.rule(scales_); }

    /// Climbs until two rungs agree, or there is no further one.
    Resolved climb(const MeshRequest& request, bool needs_mesh) const {
        constexpr std::array ladder{
            MeshRequest::first_points, 26, 34, 44, 58, 76, 100, 130, 170, 220, 290, 380, 500, 660};
        const auto* const local = std::get_if<Problem::Local>(&problem_->potential);
        const auto rung = [&](int level) -> Resolved {
            if (local && !needs_mesh) {
                if (level > 8) return {};
                return {radial_method(device_, **local, options_.mass, options_.channels,
                                      problem_->highest_momentum(), level, options_.poll)};
            }
            if (level == std::ssize(ladder) || (ladder[level] > 220 && (local || problem_->has_spin())))
                return {};
            MeshRule chosen = rule(request);
            chosen.points = ladder[level];
            return on_mesh(chosen, false);
        };
        Resolved best;
        std::vector<double> last;
        for (int level = 0;; ++level) {
            Resolved next = rung(level);
            if (!next.method) break;
            std::vector<double> marks = fingerprint(*next.method);
            next.error = level == 0 ? HUGE_VAL : largest_difference(marks, last);
            best = std::move(next);
            last = std::move(marks);
            if (best.error <= request.tolerance) break;
        }
        if (!best.method)
            throw RunError(
                "the wave turns too many times within the potential; lower its depth, its range or the "
                "energy");
        return best;
    }

    /// Some phases and the binding energies, all on the scale of degrees.
    std::vector<double> fingerprint(const Method& method) const {
        std::vector<double> marks = method.phases(probes_, Convention::stapp);
        const double shallow = 1000 * scales_.threshold * scales_.threshold / options_.mass;
        for (const std::optional<Bound>& state : method.bound_states())
            marks.push_back(10 * std::asinh(state.value_or(Bound{}).binding / shallow));
        return marks;
    }

private:
    const Problem* problem_;
    Device device_;
    MeshMethodOptions options_;
    Scales scales_;
    std::vector<double> probes_;
};

/// Long enough for every sample, up to that energy.
MeshRule rule_for(const Model& model, const MeshRequest& request, const Matrix& samples, double energy) {
    Scales scales = model.chiral.scales();
    for (Index n = 0; n < samples.rows(); ++n) {
        const Scales own = model.chiral.with(model.free, samples.row(n)).scales();
        if (n == 0 || own.mesh.scale > scales.mesh.scale) scales = own;
    }
    return request.rule(stretched(scales, model.kinematics.momentum(energy)));
}

/// In degrees, or what an error of that size in a phase would do to the quantity.
double distance(const Data& data, const Matrix& found, const Matrix& better) {
    double worst = 0;
    for (Index n = 0; n < found.rows(); ++n) {
        for (Index row = 0; row < found.columns(); ++row) {
            const Datum& datum = data.rows[row];
            const double change = found(n, row) - better(n, row);
            const double size = std::abs(better(n, row));
            if (datum.quantity == Quantity::phase) {
                worst = worse(worst, std::abs(std::remainder(change, 180)));
            } else if (datum.quantity == Quantity::ay) {
                worst = worse(worst, 10 * std::abs(change));
            } else if (datum.quantity != Quantity::binding ||
                       std::abs(better(n, row) / datum.value - 1) < 0.5) {
                // A length may pass through a pole, and is then as exact as its inverse.
                const double typical = std::abs(datum.value) + datum.error;
                worst = worse(worst, 10 * std::abs(change) / std::max(typical, size * size / typical));
            }
        }
    }
    return worst;
}

/// The choice of a mesh for many samples. A `Solver` predicts something for each.
template <class Solver>
struct SampleLadder {
    const Model* model;
    double highest_energy;
    std::function<std::unique_ptr<Solver>(const MeshRule&)> on_mesh;
    std::function<double(const Matrix&, const Matrix&)> distance;

    Converged<Solver> climb(const Matrix& probes) const {
        const MeshRule rule = rule_for(*model, model->mesh, probes, highest_energy);
        Converged<Solver> best = rule.is_given ? Converged<Solver>{on_mesh(rule)} : refine(rule, probes);
        if (model->mesh.sets_its_error()) best.error = audit(*best.solver, probes);
        return best;
    }

    Converged<Solver> refine(MeshRule rule, const Matrix& probes) const {
        Converged<Solver> best;
        Matrix last;
        for (const int points : {MeshRequest::first_points, 24, 28, 32, 40, 48, 64, 80, 100, 128}) {
            // The mesh costs the low-rank path nothing.
            if (points < 28 && model->is_low_rank()) continue;
            rule.points = points;
            auto next = on_mesh(rule);
            Matrix predictions = next->predict(probes);
            if (best.solver) best.error = distance(last, predictions);
            if (best.solver && best.error <= model->mesh.tolerance / 2) break;
            best.solver = std::move(next);
            last = std::move(predictions);
        }
        return best;
    }

    double audit(Solver& solver, const Matrix& samples) const {
        MeshRule rule = rule_for(*model, {}, samples, highest_energy);
        rule.points = std::clamp(3 * solver.rule().points / 2, 48, 192);
        return distance(solver.predict(samples), on_mesh(rule)->predict(samples));
    }
};

SampleLadder<Likelihood> ladder_for(const Model& model, const Device& device) {
    return {
        .model = &model,
        .highest_energy = std::ranges::max(model.data->rows, {}, &Datum::energy).energy,
        .on_mesh = [&](const MeshRule& rule) { return std::make_unique<Likelihood>(device, model, rule); },
        .distance = [&](const Matrix& a, const Matrix& b) { return distance(*model.data, a, b); }};
}

}  // namespace

Resolved resolve(const Problem& problem, const std::vector<Channel>& channels, const Device& device,
                 const Poll& poll) {
    const Ladder ladder(problem, channels, device, poll);
    const MeshRequest& mesh = problem.mesh;
    Resolved found = mesh.points ? ladder.on_mesh(ladder.rule(mesh), false)
                                 : ladder.climb(mesh, mesh.is_given() || problem.by_lu);
    if (mesh.sets_its_error()) {
        const Resolved converged = ladder.climb({.tolerance = mesh.tolerance / 4}, false);
        found.error =
            largest_difference(ladder.fingerprint(*found.method), ladder.fingerprint(*converged.method));
        if (converged.error > mesh.tolerance) found.error = worse(found.error, converged.error);
    }
    if (problem.by_lu) found.method = ladder.on_mesh(*found.rule, true).method;
    return found;
}

std::unique_ptr<Method> method_with(int points, const Problem& problem, const Device& device,
                                    const Poll& poll) {
    const Ladder ladder(problem, problem.channels, device, poll);
    if (points == 0) return ladder.climb({.tolerance = problem.mesh.tolerance / 100}, false).method;
    MeshRequest request = problem.mesh;
    request.points = points;
    return ladder.on_mesh(ladder.rule(request), problem.by_lu).method;
}

Converged<Likelihood> resolve(const Model& model, const Matrix& probes, const Device& device) {
    return ladder_for(model, device).climb(probes);
}

Converged<PhaseBatch> resolve(const Model& model, const PhaseBatch::Wanted& wanted, const Matrix& probes,
                              const Device& device) {
    const SampleLadder<PhaseBatch> ladder{
        .model = &model,
        .highest_energy = std::ranges::max(wanted.energies),
        .on_mesh =
            [&](const MeshRule& rule) { return std::make_unique<PhaseBatch>(device, model, wanted, rule); },
        .distance = [](const Matrix& a,
                       const Matrix& b) { return largest_difference(a.values(), b.values()); }};
    return ladder.climb(probes);
}

double audit(Likelihood& likelihood, const Matrix& samples) {
    return ladder_for(likelihood.model(), likelihood.device()).audit(likelihood, samples);
}

}  // namespace undula::scattering
