#include "scattering/fit.hpp"

#include <algorithm>
#include <numeric>

namespace undula::scattering {
namespace {

using Outcome = inference::Minimum::Outcome;

/// The data's residuals and the priors', as functions of the free couplings.
class Residuals {
public:
    Residuals(Likelihood& likelihood, std::span<const inference::Prior> priors)
        : likelihood_(&likelihood), priors_(priors) {}

    std::vector<double> at(std::span<const double> sample) const {
        const Model& model = likelihood_->model();
        std::vector<double> residuals =
            Comparison(data(), likelihood_->predict(Matrix::of_row(sample)).row(0)).residuals;
        for (std::size_t n = 0; n < priors_.size(); ++n)
            residuals.push_back(pull(priors_[n], sample[n]).value);
        for (std::size_t n = 0; n < sample.size(); ++n) {
            if (!objection(model.free[n], sample[n]).empty()) residuals.front() = NAN;
        }
        return residuals;
    }

    /// Each normalisation follows the couplings, to first order (Kaufman, 1975). The covariance is then that
    /// of a fit with the normalisations among its unknowns.
    inference::Linearised linearise(std::span<const double> sample) const {
        const auto [predictions, slopes] = likelihood_->differentiate(sample);
        const Comparison comparison(data(), predictions);
        const Index rows = slopes.rows();
        const Index groups = std::ssize(data().groups);
        inference::Linearised result{comparison.residuals,
                                     {rows + groups + std::ssize(priors_), slopes.columns()}};
        for (Index p = 0; p < slopes.columns(); ++p) {
            std::vector<double> overlaps(groups);
            std::vector<double> sizes(groups);
            for (Index row = 0; row < rows; ++row) {
                const Datum& datum = data().rows[row];
                result.jacobian(row, p) =
                    (datum.group < 0 ? 1 : comparison.norms[datum.group]) * slopes(row, p) / datum.error;
                if (datum.group < 0) continue;
                overlaps[datum.group] += result.jacobian(row, p) * predictions[row] / datum.error;
                sizes[datum.group] += std::pow(predictions[row] / datum.error, 2);
            }
            const auto drift = [&](Index group) {
                return -overlaps[group] / (sizes[group] + data().groups[group].stiffness());
            };
            for (Index row = 0; row < rows; ++row) {
                const Datum& datum = data().rows[row];
                if (datum.group >= 0)
                    result.jacobian(row, p) += drift(datum.group) * predictions[row] / datum.error;
            }
            for (Index group = 0; group < groups; ++group)
                result.jacobian(rows + group, p) = drift(group) / data().groups[group].error;
            if (priors_.empty()) continue;
            result.residuals.push_back(pull(priors_[p], sample[p]).value);
            result.jacobian(rows + groups + p, p) = pull(priors_[p], sample[p]).slope;
        }
        return result;
    }

private:
    const Data& data() const { return *likelihood_->model().data; }

    /// An interval counts as a normal distribution of its own width, with stiff walls.
    static Tangent<double> pull(const inference::Prior& prior, double x) {
        const double width = prior.upper - prior.lower;
        Tangent<double> pull{(x - prior.mean) / prior.sd, 1 / prior.sd};
        if (!std::isfinite(width)) return pull;
        if (!std::isfinite(prior.sd)) pull = {3 * (x - prior.lower - width / 2) / width, 3 / width};
        const double outside = x - std::clamp(x, prior.lower, prior.upper);
        return {pull.value + 1e4 * outside / width, pull.slope + (outside == 0 ? 0 : 1e4 / width)};
    }

    Likelihood* likelihood_;
    std::span<const inference::Prior> priors_;
};

/// By logarithms, so that no one exact datum decides.
double loss_of(const Data& data, std::span<const double> predictions) {
    double loss = 0;
    for (const double residual : Comparison(data, predictions).residuals)
        loss += std::log1p(residual * residual);
    return loss;
}

/// The potential, with each free contact in turn moved to its best value on the whole line. A scattering
/// length has poles, and beyond them lie plateaus that no descent can leave.
Chiral searched(Model model, int threads) {
    constexpr Index steps = 1024;
    std::erase_if(model.free, [](Coupling coupling) { return coupling >= contact_count; });
    std::vector<double> best = model.chiral.values_of(model.free);
    const auto likelihood = resolve(model, Matrix::of_row(best), Device(threads)).solver;
    for (int turn = 0; turn < 2 * contact_count; ++turn) {
        const auto contact = static_cast<Coupling>(turn % contact_count);
        const Index column = std::ranges::find(model.free, contact) - model.free.begin();
        if (column == model.dimensions()) continue;
        const auto values = [&](Index n) {
            return natural_size(contact) * std::tan(pi * ((static_cast<double>(n) + 0.5) / steps - 0.5));
        };
        double least = loss_of(*model.data, likelihood->predict(Matrix::of_row(best)).row(0));
        for (Index first = 0; first < steps; first += probe_count) {
            Matrix trials(probe_count, model.dimensions());
            for (Index n = 0; n < probe_count; ++n) {
                std::ranges::copy(best, &trials(n, 0));
                trials(n, column) = values(first + n);
            }
            const Matrix predictions = likelihood->predict(trials);
            for (Index n = 0; n < probe_count; ++n) {
                const double loss = loss_of(*model.data, predictions.row(n));
                if (loss < least) best[column] = trials(n, column);
                least = std::fmin(least, loss);
            }
        }
    }
    return model.chiral.with(model.free, best);
}

Fit descend(const Model& model, const FitOptions& options) {
    constexpr int max_meshes = 6;
    Model current = model;
    Fit result;
    for (int round = 0; round < max_meshes; ++round) {
        const std::vector<double> start = current.chiral.values_of(model.free);
        const auto likelihood = resolve(current, Matrix::of_row(start), Device(options.threads)).solver;
        const Residuals residuals(*likelihood, options.priors);
        const int before = result.minimum.iterations;
        result.minimum = inference::minimise(
            {.residuals = [&](auto sample) { return residuals.at(sample); },
             .linearise = [&](auto sample) { return residuals.linearise(sample); },
             .goes_on = [&](int iteration) { return options.goes_on(before + iteration); },
             .max_iterations = options.max_iterations - before},
            start);
        const bool has_moved = result.minimum.iterations > 0;
        result.minimum.iterations += before;
        const Matrix end = Matrix::of_row(result.minimum.values);
        result.norms = Comparison(*model.data, likelihood->predict(end).row(0)).norms;
        const bool is_cut_short =
            result.minimum.outcome == Outcome::exhausted || result.minimum.outcome == Outcome::stopped;
        if (is_cut_short || !has_moved || model.mesh.sets_its_error() ||
            audit(*likelihood, end) <= model.mesh.tolerance)
            break;
        current.chiral = model.chiral.with(model.free, result.minimum.values);
    }
    return result;
}

}  // namespace

Comparison::Comparison(const Data& data, std::span<const double> predictions) : norms(data.groups.size()) {
    std::vector<double> sizes(norms.size(), 1e-300);
    for (std::size_t row = 0; row < data.rows.size(); ++row) {
        const Datum& datum = data.rows[row];
        if (datum.group < 0) continue;
        norms[datum.group] +=
            predictions[row] * (datum.value - predictions[row]) / (datum.error * datum.error);
        sizes[datum.group] += std::pow(predictions[row] / datum.error, 2);
    }
    for (std::size_t group = 0; group < norms.size(); ++group)
        norms[group] = 1 + norms[group] / (sizes[group] + data.groups[group].stiffness());
    for (std::size_t row = 0; row < data.rows.size(); ++row) {
        const Datum& datum = data.rows[row];
        residuals.push_back(((datum.group < 0 ? 1 : norms[datum.group]) * predictions[row] - datum.value) /
                            datum.error);
    }
    for (std::size_t group = 0; group < norms.size(); ++group)
        residuals.push_back((norms[group] - 1) / data.groups[group].error);
}

double Comparison::chi2() const {
    return std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
}

bool is_poor(const Fit& fit, const Model& model) {
    return fit.minimum.chi2 > 10 * static_cast<double>(model.data->rows.size()) + 20;
}

Fit fit(const Model& model, const Chiral& fallback, const FitOptions& options) {
    Fit best = descend(model, options);
    const inference::Minimum first = best.minimum;
    Model again = model;
    again.chiral = model.chiral.with(model.free, fallback.values_of(model.free));
    for (const bool searches : {false, true}) {
        if (best.has_converged() ? !is_poor(best, model) : best.minimum.outcome == Outcome::stopped) break;
        if (searches) again.chiral = searched(again, options.threads);
        if (again.chiral.couplings == model.chiral.couplings) continue;
        Fit next = descend(again, options);
        if (next.minimum.outcome == Outcome::stopped) return next;
        if (!next.has_converged() ||
            next.minimum.chi2 > best.minimum.chi2 + (best.has_converged() ? -0.1 : 0.1))
            continue;
        best = std::move(next);
        best.abandoned = first;
    }
    return best;
}

}  // namespace undula::scattering
