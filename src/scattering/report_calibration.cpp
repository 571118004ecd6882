#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "inference/diagnostics.hpp"
#include "scattering/fit.hpp"
#include "scattering/report.hpp"
#include "scattering/sample_file.hpp"

namespace undula::scattering {
namespace {

using Outcome = inference::Minimum::Outcome;

constexpr Index probe_count = 32;

Value::Table by_coupling(const std::vector<Coupling>& free, const auto& value_of) {
    Value::Table table;
    for (Index n = 0; n < std::ssize(free); ++n) table.push_back({describe(free[n]).name, value_of(n)});
    return table;
}

Value::Table by_group(const Data& data, const std::vector<double>& norms) {
    Value::Table table;
    for (std::size_t n = 0; n < norms.size(); ++n) table.push_back({data.groups[n].name, norms[n]});
    return table;
}

Value rows_of(const Matrix& matrix) {
    Value::List rows;
    for (Index n = 0; n < matrix.rows(); ++n)
        rows.emplace_back(std::vector(matrix.row(n).begin(), matrix.row(n).end()));
    return rows.empty() ? Value() : rows;
}

Value correlation_of(const Matrix& covariance) {
    Matrix correlation = covariance;
    for (Index a = 0; a < covariance.rows(); ++a) {
        for (Index b = 0; b < covariance.rows(); ++b)
            correlation(a, b) =
                a == b ? 1 : covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
    }
    return rows_of(correlation);
}

std::string trouble_of(const Fit& fit, const Model& model, const char* cure) {
    std::vector<std::string> loose;
    for (const int n : fit.minimum.loose) loose.emplace_back(describe(model.free[n]).name);
    if (fit.minimum.outcome == Outcome::degenerate)
        return fmt::format("the data do not fix {}; add data of another kind or energy, or {}",
                           listing(loose, " and "), cure);
    return fmt::format(
        "it {} after {} iteration{} at chi2 = {:.6g}; start nearer, with [potential.couplings]{}",
        fit.minimum.outcome == Outcome::exhausted ? "was still moving" : "came to a halt",
        fit.minimum.iterations, fit.minimum.iterations == 1 ? "" : "s", fit.minimum.chi2,
        fit.minimum.outcome == Outcome::exhausted ? ", or raise fit.max_iterations" : "");
}

bool is_poor(const Fit& fit, const Model& model) {
    return fit.minimum.chi2 > 10 * static_cast<double>(model.data->rows.size()) + 20;
}

/// A far start ends on a plateau or in a wrong valley, so a poor fit is tried again from the preset's
/// couplings.
Fit best_fit(const Problem& problem, const Model& model, FitOptions options, io::Job& job) {
    const Stopwatch stopwatch;
    options.goes_on = [&](int iteration) {
        return job.report({.done = iteration,
                           .total = options.max_iterations + 1,
                           .seconds = stopwatch.seconds(),
                           .unit = "iteration"});
    };
    Fit first = fit(model, options);
    Model again = model;
    again.chiral = model.chiral.with(model.free, problem.preset.values_of(model.free));
    if ((first.has_converged() && !is_poor(first, model)) || first.minimum.outcome == Outcome::stopped ||
        again.chiral.couplings == model.chiral.couplings)
        return first;
    Fit second = fit(again, options);
    if (second.minimum.outcome == Outcome::stopped) return second;
    if (!second.has_converged() ||
        second.minimum.chi2 > first.minimum.chi2 - (first.has_converged() ? 0.1 : -0.1))
        return first;
    job.warn(fmt::format(
        "From the case's couplings the fit {} at chi2 = {:.6g}, so it was started again from the preset's.",
        first.has_converged() ? "found a local minimum" : "did not converge, and ended", first.minimum.chi2));
    return second;
}

void add_coupling_columns(Table& table, const std::vector<Coupling>& free) {
    for (const Coupling coupling : free)
        table.columns.push_back({describe(coupling).name, describe(coupling).unit, {}});
}

const char* path_of(const Model& model) {
    return model.is_low_rank() ? "low-rank" : "full";
}

/// Points twice as widely spread as the posterior, within the priors and the couplings' limits.
Matrix probes_around(const inference::Minimum& minimum, const PosteriorRequest& request) {
    const Index size = std::ssize(minimum.values);
    const Matrix root = cholesky(minimum.covariance).value_or(Matrix(size, size));
    Matrix probes(probe_count, size);
    for (Index n = 0; n < probe_count; ++n) {
        inference::Random random(0, n);
        std::vector<double> z;
        for (Index d = 0; d < size; ++d) {
            z.push_back(2 * random.normals().re);
            const double x =
                std::clamp(std::inner_product(z.begin(), z.end(), root.row(d).begin(), minimum.values[d]),
                           request.sampling.priors[d].lower, request.sampling.priors[d].upper);
            probes(n, d) = objection(request.free[d], x).empty() ? x : minimum.values[d];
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
    for (const auto& [most_r_hat, least_ess] : {std::pair(1.05, 100.0), std::pair(1.01, 400.0)}) {
        const auto worst = std::ranges::find_if(
            marginals, [&](const auto& m) { return !(m.r_hat <= most_r_hat && m.ess >= least_ess); });
        if (worst == marginals.end()) continue;
        const std::string state = fmt::format(
            "{} has R-hat {:.3f} and an effective sample size of {:.0f}, where {} and {} are needed; raise "
            "posterior.draws, or posterior.thin",
            describe(free[worst - marginals.begin()]).name, worst->r_hat, worst->ess, most_r_hat, least_ess);
        if (least_ess == 100) throw RunError("the chains have not converged: " + state);
        job.warn("The posterior is rough: " + state + ".");
    }
}

}  // namespace

bool report_fit(Problem& problem, const Device& device, io::Job& job) {
    const Model model = problem.model(problem.fit->free);
    const Fit fit = best_fit(
        problem, model, {.max_iterations = problem.fit->max_iterations, .threads = device.threads()}, job);
    const inference::Minimum& minimum = fit.minimum;
    const Matrix covariance = fit.has_converged() ? minimum.covariance : Matrix();
    const Index dof = std::ssize(model.data->rows) - model.dimensions() -
                      std::ranges::count(model.data->groups, HUGE_VAL, &Group::error);
    job.summary().set(
        "fit", Value::Table{{"converged", fit.has_converged()},
                            {"iterations", minimum.iterations},
                            {"chi2", minimum.chi2},
                            {"dof", dof},
                            {"values", by_coupling(model.free, [&](Index n) { return minimum.values[n]; })},
                            {"errors", by_coupling(model.free,
                                                   [&](Index n) {
                                                       return covariance.rows() > 0
                                                                  ? Value(std::sqrt(covariance(n, n)))
                                                                  : Value();
                                                   })},
                            {"correlation", correlation_of(covariance)},
                            {"covariance", rows_of(covariance)},
                            {"norms", by_group(*model.data, fit.norms)}});
    if (minimum.outcome == Outcome::stopped) return false;
    if (!fit.has_converged())
        throw RunError("the fit has not converged: " + trouble_of(fit, model, "free fewer couplings"));
    if (is_poor(fit, model)) {
        job.warn(
            fmt::format("The fit ends at chi2 = {:.6g} for {} degrees of freedom, so its errors are too "
                        "small: the potential cannot describe these data, or this is a local minimum.",
                        minimum.chi2, dof));
    }
    problem.potential = model.chiral.with(model.free, minimum.values);
    return true;
}

bool report_scan(const Problem& problem, const Device& device, io::Job& job) {
    const ScanRequest& request = *problem.scan;
    const Stopwatch stopwatch;
    const auto [likelihood, error] = resolve(problem.model(request.free), request.probes, device);
    inference::Scan scan(*likelihood, request.count, request.keep);
    std::optional<SampleFile> file;
    if (const auto* path = std::get_if<std::filesystem::path>(&request.source)) file.emplace(*path);
    bool goes_on = true;
    while (goes_on && scan.count() < request.count) {
        const Index count = std::min(scan.room(), request.count - scan.count());
        if (file) {
            const Matrix samples = file->read(std::min<Index>(count, 1 << 18));
            if (samples.rows() == 0) throw RunError("the file of samples has become shorter during the scan");
            scan.add(samples);
        } else {
            scan.add(std::get<inference::Box>(request.source), count);
        }
        goes_on = job.report(
            {.done = scan.count(), .total = request.count, .seconds = stopwatch.seconds(), .unit = "sample"});
    }
    const std::vector<inference::Scored> best = scan.best();
    const double rate = static_cast<double>(scan.count()) / stopwatch.seconds();
    job.summary().set(
        "scan", Value::Table{{"count", scan.count()},
                             {"failures", scan.failures()},
                             {"path", path_of(likelihood->model())},
                             {"samples_per_s", rate},
                             {"phases_per_s", rate * static_cast<double>(likelihood->phases_per_sample())},
                             {"best", {}}});
    if (best.empty()) throw RunError("no sample of the scan has a finite chi2");
    if (scan.failures() > 0)
        job.warn(fmt::format("{} samples have no finite chi2, and are left out.", scan.failures()));

    Table& table = job.table("scan");
    table.columns = {{"rank", "1", {}}, {"sample", "1", {}}, {"chi2", "1", {}}};
    add_coupling_columns(table, request.free);
    Matrix leaders(std::min<Index>(probe_count, std::ssize(best)), std::ssize(request.free));
    for (Index rank = 0; rank < std::ssize(best); ++rank) {
        table.columns[0].values.push_back(static_cast<double>(rank));
        table.columns[1].values.push_back(static_cast<double>(best[rank].number));
        table.columns[2].values.push_back(best[rank].chi2);
        for (Index d = 0; d < leaders.columns(); ++d)
            table.columns[3 + d].values.push_back(best[rank].point[d]);
        if (rank < leaders.rows()) std::copy_n(best[rank].point, leaders.columns(), &leaders(rank, 0));
    }
    Value::Table winner = by_coupling(request.free, [&](Index d) { return best.front().point[d]; });
    winner.insert(winner.begin(), {"chi2", best.front().chi2});
    job.summary().set("scan.best", std::move(winner));
    const double worst = std::max(error, audit(*likelihood, leaders));
    job.summary().set("scan.mesh", describe_mesh(likelihood->rule(), worst));
    judge_mesh("scan's samples", worst, problem.mesh, job);
    return goes_on;
}

bool report_posterior(const Problem& problem, const Device& device, io::Job& job) {
    const PosteriorRequest& request = *problem.posterior;
    const inference::Sampling& sampling = request.sampling;
    Model model = problem.model(request.free);
    const Fit mode = best_fit(problem, model, {.priors = sampling.priors, .threads = device.threads()}, job);
    if (mode.minimum.outcome == Outcome::stopped) return false;
    // Against the wall of a prior, a fit may halt short of its goal, but near enough to start from.
    const bool has_walls =
        std::ranges::any_of(sampling.priors, [](const auto& prior) { return std::isfinite(prior.lower); });
    if (!mode.has_converged() && (!has_walls || mode.minimum.covariance.rows() == 0))
        throw RunError("the posterior's peak was not found: " + trouble_of(mode, model, "give priors"));

    const Stopwatch stopwatch;
    model.chiral = model.chiral.with(model.free, mode.minimum.values);
    const auto likelihood = resolve(model, probes_around(mode.minimum, request), device).likelihood;
    bool goes_on = true;
    inference::Draws draws = inference::sample(
        *likelihood, sampling, mode.minimum.values, mode.minimum.covariance, [&](Index done) {
            return goes_on = job.report({.done = done,
                                         .total = sampling.warmup + sampling.draws,
                                         .seconds = stopwatch.seconds(),
                                         .unit = "draw"});
        });
    if (draws.count < 4) return false;
    const double seconds = stopwatch.seconds();

    std::vector<inference::Marginal> marginals(request.free.size());
    parallel_for(device.threads(), std::ssize(marginals),
                 [&](Index d, int) { marginals[d] = inference::summarise(draws.values[d], draws.chains); });
    Matrix visited(probe_count, std::ssize(marginals));
    for (Index n = 0; n < probe_count; ++n) {
        for (Index d = 0; d < visited.columns(); ++d)
            visited(n, d) = draws.values[d][(draws.values[d].size() - 1) * (n + 1) / probe_count];
    }
    const double error = audit(*likelihood, visited);
    const auto part = [&](double inference::Marginal::* member) {
        return by_coupling(request.free, [&](Index d) { return marginals[d].*member; });
    };
    const double moves = 2.0 * static_cast<double>(sampling.warmup + draws.count) *
                         static_cast<double>(sampling.thin * sampling.chains);
    job.summary().set(
        "posterior",
        Value::Table{{"chains", draws.chains},
                     {"draws", draws.count},
                     {"path", path_of(model)},
                     {"samples_per_s", moves / seconds},
                     {"acceptance", Value::Table{{"leaps", draws.leap_rate}, {"walks", draws.walk_rate}}},
                     {"mean", part(&inference::Marginal::mean)},
                     {"sd", part(&inference::Marginal::sd)},
                     {"q16", part(&inference::Marginal::lower)},
                     {"median", part(&inference::Marginal::median)},
                     {"q84", part(&inference::Marginal::upper)},
                     {"r_hat", part(&inference::Marginal::r_hat)},
                     {"ess", part(&inference::Marginal::ess)},
                     {"correlation", correlation_of(covariance_of(draws, marginals))},
                     {"mesh", describe_mesh(likelihood->rule(), error)}});
    tabulate_draws(std::move(draws), request.free, job.table("posterior"));
    if (goes_on) judge_chains(marginals, request.free, job);
    judge_mesh("posterior's samples", error, problem.mesh, job);
    return goes_on;
}

void report_data(const Problem& problem, const Device& device, io::Job& job) {
    const Data& data = *problem.data;
    const auto [likelihood, error] = resolve(problem.model({}), Matrix(1, 0), device);
    const Matrix predictions = likelihood->predict(Matrix(1, 0));
    const Comparison comparison(data, predictions.row(0));
    std::vector<std::string> names;
    std::vector<std::pair<int, double>> sums;
    for (Index row = 0; row < std::ssize(data.rows); ++row) {
        const Datum& datum = data.rows[row];
        const std::size_t kind = std::ranges::find(names, datum.name()) - names.begin();
        if (kind == names.size()) {
            names.push_back(datum.name());
            sums.emplace_back();
        }
        sums[kind] = {sums[kind].first + 1, sums[kind].second + std::pow(comparison.residuals[row], 2)};
        job.add_row("data", {{"line", "1", static_cast<double>(datum.line)},
                             {"quantity", "1", static_cast<double>(kind)},
                             {"energy", "MeV", datum.energy},
                             {"angle", "deg", datum.angle},
                             {"value", "as given", datum.value},
                             {"error", "as given", datum.error},
                             {"theory", "as given", predictions(0, row)},
                             {"norm", "1", datum.group < 0 ? 1 : comparison.norms[datum.group]},
                             {"residual", "1", comparison.residuals[row]}});
    }
    Value::Table quantities;
    for (std::size_t kind = 0; kind < names.size(); ++kind)
        quantities.push_back(
            {names[kind], Value::Table{{"rows", sums[kind].first}, {"chi2", sums[kind].second}}});
    job.summary().set("data", Value::Table{{"rows", data.rows.size()},
                                           {"chi2", comparison.chi2()},
                                           {"quantities", std::move(quantities)},
                                           {"norms", by_group(data, comparison.norms)}});
    judge_mesh("predictions for the data", error, problem.mesh, job);
}

}  // namespace undula::scattering
