#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "scattering/report.hpp"

namespace undula::scattering {
namespace {

using Outcome = inference::Minimum::Outcome;

Value::Table by_group(const Data& data, const std::vector<double>& norms) {
    Value::Table table;
    for (std::size_t n = 0; n < norms.size(); ++n) table.push_back({data.groups[n].name, norms[n]});
    return table;
}

Value summary_of(const Fit& fit, const Model& model, Index dof) {
    const inference::Minimum& minimum = fit.minimum;
    const Matrix covariance = fit.has_converged() ? minimum.covariance : Matrix();
    const auto error = [&](Index n) {
        return fit.has_converged() ? Value(std::sqrt(covariance(n, n))) : Value();
    };
    return Value::Table{{"converged", fit.has_converged()},
                        {"iterations", minimum.iterations},
                        {"chi2", minimum.chi2},
                        {"dof", dof},
                        {"values", by_coupling(model.free, [&](Index n) { return minimum.values[n]; })},
                        {"errors", by_coupling(model.free, error)},
                        {"correlation", correlation_of(covariance)},
                        {"covariance", rows_of(covariance)},
                        {"norms", by_group(*model.data, fit.norms)}};
}

}  // namespace

std::string trouble_of(const Fit& fit, const Model& model, const char* cure) {
    std::vector<std::string> loose;
    loose.reserve(fit.minimum.loose.size());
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

Fit best_fit(const Problem& problem, const Model& model, FitOptions options, io::Job& job) {
    const Stopwatch stopwatch;
    options.goes_on = [&](int iteration) {
        return job.report({.done = iteration,
                           .total = options.max_iterations + 1,
                           .seconds = stopwatch.seconds(),
                           .unit = "iteration"});
    };
    Fit best = fit(model, problem.preset, options);
    if (const auto& first = best.abandoned) {
        job.warn(fmt::format(
            "From the case's couplings the fit {} at chi2 = {:.6g}, so the result is from another start.",
            first->outcome == Outcome::converged ? "found a local minimum" : "did not converge, and ended",
            first->chi2));
    }
    return best;
}

bool report_fit(Problem& problem, const Device& device, io::Job& job) {
    const Model model = problem.model(problem.fit->free);
    const Fit fit = best_fit(
        problem, model, {.max_iterations = problem.fit->max_iterations, .threads = device.threads()}, job);
    const inference::Minimum& minimum = fit.minimum;
    const Index dof = std::ssize(model.data->rows) - model.dimensions() - model.data->floating_groups();
    job.summary().set("fit", summary_of(fit, model, dof));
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
        job.add_row("residuals", {{"line", "1", static_cast<double>(datum.line)},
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
