#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "inference/diagnostics.hpp"
#include "scattering/report.hpp"

namespace undula::scattering {
namespace {

/// Where one datum is far more exact than the others, a Ct is just a quadratic in the other contacts of its
/// channel. The chains follow such a ridge if it comes after them.
PosteriorRequest in_frame_order(const PosteriorRequest& request) {
    PosteriorRequest sorted = request;
    std::ranges::sort(sorted.free, std::greater());
    for (std::size_t d = 0; d < sorted.free.size(); ++d)
        sorted.sampling.priors[d] =
            request.sampling.priors[std::ranges::find(request.free, sorted.free[d]) - request.free.begin()];
    return sorted;
}

/// Points twice as widely spread as the posterior, within the priors.
Matrix probes_around(const inference::Minimum& minimum, const PosteriorRequest& request) {
    const Index size = std::ssize(minimum.values);
    const Matrix root = cholesky(minimum.covariance).value_or(Matrix(size, size));
    Matrix probes(probe_count, size);
    for (Index n = 0; n < probe_count; ++n) {
        Random random(0, n);
        std::vector<double> z;
        for (Index d = 0; d < size; ++d) {
            z.push_back(2 * random.normals().re);
            probes(n, d) =
                std::clamp(std::inner_product(z.begin(), z.end(), root.row(d).begin(), minimum.values[d]),
                           request.sampling.priors[d].lower, request.sampling.priors[d].upper);
        }
    }
    return probes;
}

Matrix covariance_of(const inference::Draws& draws, const std::vector<inference::Marginal>& marginals) {
    Matrix covariance(std::ssize(marginals), std::ssize(marginals));
    for (Index a = 0; a < covariance.rows(); ++a) {
        for (Index b = 0; b <= a; ++b) {
            for (std::size_t n = 0; n < draws.values[a].size(); ++n)
                covariance(a, b) +=
                    (draws.values[a][n] - marginals[a].mean) * (draws.values[b][n] - marginals[b].mean);
            covariance(b, a) = covariance(a, b);
        }
    }
    return covariance;
}

void tabulate_draws(inference::Draws draws, const std::vector<Coupling>& free, Table& table) {
    table.columns = {{"sample", "1", {}}, {"chain", "1", {}}, {"draw", "1", {}}};
    for (Index draw = 0; draw < draws.count; ++draw) {
        for (Index chain = 0; chain < draws.chains; ++chain) {
            table.columns[0].values.push_back(static_cast<double>(draw * draws.chains + chain));
            table.columns[1].values.push_back(static_cast<double>(chain));
            table.columns[2].values.push_back(static_cast<double>(draw));
        }
    }
    add_coupling_columns(table, free);
    table.columns.push_back({"chi2", "1", {}});
    for (std::size_t d = 0; d < draws.values.size(); ++d)
        table.columns[3 + d].values = std::move(draws.values[d]);
}

/// The bars are those of Vehtari et al. for a warning, and looser ones for a failure.
void judge_chains(const std::vector<inference::Marginal>& marginals, const std::vector<Coupling>& free,
                  io::Job& job) {
    const auto shortfall = [&](double most_r_hat, double least_ess) -> std::string {
        const auto found = std::ranges::find_if(
            marginals, [&](const auto& m) { return !(m.r_hat <= most_r_hat && m.ess >= least_ess); });
        if (found == marginals.end()) return {};
        return fmt::format(
            "{} has R-hat {:.3f} and an effective sample size of {:.0f}, where {} and {} are needed; raise "
            "posterior.draws, or posterior.thin",
            describe(free[found - marginals.begin()]).name, found->r_hat, found->ess, most_r_hat, least_ess);
    };
    if (const std::string why = shortfall(1.05, 100); !why.empty())
        throw RunError("the chains have not converged: " + why);
    if (const std::string why = shortfall(1.01, 400); !why.empty())
        job.warn("The posterior is rough: " + why + ".");
}

/// Against the wall of a prior, a fit may halt short of its goal, but near enough to start from.
bool can_start_from(const Fit& peak, const std::vector<inference::Prior>& priors) {
    const bool has_walls =
        std::ranges::any_of(priors, [](const auto& prior) { return std::isfinite(prior.lower); });
    return peak.has_converged() || (has_walls && peak.minimum.covariance.rows() > 0);
}

void cut_priors_to_limits(PosteriorRequest& request) {
    for (std::size_t d = 0; d < request.free.size(); ++d) {
        inference::Prior& prior = request.sampling.priors[d];
        prior.lower = std::max(prior.lower, limits(request.free[d]).first);
        prior.upper = std::min(prior.upper, limits(request.free[d]).second);
    }
}

Matrix probes_among(const inference::Draws& draws) {
    Matrix visited(probe_count, std::ssize(draws.values) - 1);
    for (Index n = 0; n < probe_count; ++n) {
        for (Index d = 0; d < visited.columns(); ++d)
            visited(n, d) = draws.values[d][(draws.values[d].size() - 1) * (n + 1) / probe_count];
    }
    return visited;
}

void reorder(inference::Draws& draws, const std::vector<Coupling>& from, const std::vector<Coupling>& to) {
    std::vector<std::vector<double>> values(to.size());
    for (std::size_t d = 0; d < to.size(); ++d)
        values[std::ranges::find(to, from[d]) - to.begin()] = std::move(draws.values[d]);
    std::ranges::move(values, draws.values.begin());
}

Value summary_of(const inference::Draws& draws, const std::vector<inference::Marginal>& marginals,
                 const std::vector<Coupling>& free) {
    const auto part = [&](double inference::Marginal::* member) {
        return by_coupling(free, [&](Index d) { return marginals[d].*member; });
    };
    return Value::Table{{"chains", draws.chains},
                        {"draws", draws.count},
                        {"acceptance", Value::Table{{"leaps", draws.leap_rate}, {"walks", draws.walk_rate}}},
                        {"mean", part(&inference::Marginal::mean)},
                        {"sd", part(&inference::Marginal::sd)},
                        {"q16", part(&inference::Marginal::lower)},
                        {"median", part(&inference::Marginal::median)},
                        {"q84", part(&inference::Marginal::upper)},
                        {"r_hat", part(&inference::Marginal::r_hat)},
                        {"ess", part(&inference::Marginal::ess)},
                        {"correlation", correlation_of(covariance_of(draws, marginals))}};
}

}  // namespace

bool report_posterior(const Problem& problem, const Device& device, io::Job& job, ScanState& scan) {
    PosteriorRequest request = in_frame_order(*problem.posterior);
    const inference::Sampling& sampling = request.sampling;
    Model model = problem.model(request.free);
    const Fit mode = best_fit(problem, model, {.priors = sampling.priors, .threads = device.threads()}, job);
    if (!job.agree(mode.minimum.outcome != inference::Minimum::Outcome::stopped)) return false;
    if (!can_start_from(mode, sampling.priors))
        throw RunError("the posterior's peak was not found: " + trouble_of(mode, model, "give priors"));
    cut_priors_to_limits(request);

    model.chiral = model.chiral.with(model.free, mode.minimum.values);
    const auto likelihood = resolve(model, probes_around(mode.minimum, request), device).solver;
    inference::Draws draws = inference::sample(
        *likelihood, sampling, mode.minimum.values, mode.minimum.covariance,
        job.bookmark("posterior", [&](const io::Archive& archive) { archive("scan", scan); }));
    const bool goes_on = draws.count == sampling.draws;
    if (draws.count < 4 || !job.team().is_first()) return goes_on;
    const double moves = 2 * static_cast<double>(sampling.warmup + draws.count) *
                         static_cast<double>(sampling.thin * sampling.chains);
    const double rate = moves / draws.seconds;
    const double error = audit(*likelihood, probes_among(draws));

    const std::vector<Coupling>& free = problem.posterior->free;
    reorder(draws, request.free, free);
    std::vector<inference::Marginal> marginals(free.size());
    parallel_for(device.threads(), std::ssize(marginals),
                 [&](Index d, int) { marginals[d] = inference::summarise(draws.values[d], draws.chains); });
    job.summary().set("posterior", summary_of(draws, marginals, free));
    job.summary().set("posterior.path", path_of(model));
    job.summary().set("posterior.samples_per_s", rate);
    job.summary().set("posterior.mesh", describe_mesh(likelihood->rule(), error));
    tabulate_draws(std::move(draws), free, job.table("posterior"));
    if (goes_on) judge_chains(marginals, free, job);
    judge_mesh("posterior's samples", error, problem.mesh, job);
    return goes_on;
}

}  // namespace undula::scattering
