#include "scattering/predictor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/host.hpp"
#include "core/text.hpp"
#include "device/placement.hpp"
#include "scattering/fit.hpp"
#include "scattering/plan.hpp"

namespace undula::scattering {
namespace {

using Output = Predictor::Output;

constexpr std::size_t max_zones = 64;
constexpr Index max_predicted_energies = 100'000;

std::vector<Coupling> free_of(const Value& names, const Problem& problem) {
    const Case holder{.settings = Value::Table{{"free", names}}};
    if (!names.is_null()) return read_free(io::Setting(holder)["free"], problem);
    if (problem.posterior) return problem.posterior->free;
    if (problem.fit) return problem.fit->free;
    throw InputError(R"(name the couplings that vary, as in free=["Ct_1S0", "C_1S0"])");
}

std::vector<double> energies_of(const Problem& problem) {
    if (!problem.energies.empty()) return problem.energies;
    std::set<double> energies;
    for (const Datum& datum : problem.data->rows) {
        if (datum.energy > 0) energies.insert(datum.energy);
    }
    return {energies.begin(), energies.end()};
}

double value_if_bad(Output output) {
    if (output == Output::chi2) return HUGE_VAL;
    return output == Output::log_posterior ? -HUGE_VAL : NAN;
}

std::vector<double> room_for(Index samples, Index columns) {
    constexpr double small_bytes = 1e7;  // asking the system would slow a sampler down
    const double bytes = 8 * static_cast<double>(samples) * static_cast<double>(columns);
    if (bytes > small_bytes && bytes > available_host_bytes()) {
        throw InputError(fmt::format(
            "samples: the results for {} need {} of memory, but {} is available; pass fewer at a time",
            samples, describe_bytes(bytes), describe_bytes(available_host_bytes())));
    }
    return std::vector<double>(samples * columns);
}

}  // namespace

Predictor::Predictor(Case description, const Value& free, const Resources& resources,
                     const Listener& listener) {
    Value& settings = description.settings;
    if (!free.is_null() && settings.find("posterior") && !settings.find("posterior.free"))
        settings.set("posterior.free", free);
    const Problem problem = read_case(description);
    if (!problem.has_spin())
        throw InputError("only a chiral preset has couplings to vary; set potential.preset");
    model_ = problem.model(free_of(free, problem));
    zones_ = Zones(model_);
    wanted_ = {.channels = problem.channels, .energies = energies_of(problem)};
    priors_.resize(model_.free.size());
    for (std::size_t n = 0; problem.posterior && n < problem.posterior->free.size(); ++n) {
        const auto place = std::ranges::find(model_.free, problem.posterior->free[n]);
        if (place != model_.free.end())
            priors_[place - model_.free.begin()] = problem.posterior->sampling.priors[n];
    }
    device_ = place(resources, {}).device;
    std::ranges::for_each(problem.warnings, listener.on_warning);
}

Index Predictor::width(Output output) const {
    if (output == Output::phases) {
        if (wanted_.energies.empty() || std::ssize(wanted_.energies) > max_predicted_energies)
            throw InputError(fmt::format("phases need from 1 to {} energies in kinematics.energies",
                                         max_predicted_energies));
        return count_phases(wanted_.channels) * std::ssize(wanted_.energies);
    }
    if (!model_.data) throw InputError("the case has no measurements; add [data] with file = \"data.csv\"");
    if (output == Output::chi2 || output == Output::log_posterior) return 1;
    return std::ssize(model_.data->rows) +
           (output == Output::residuals ? std::ssize(model_.data->groups) : 0);
}

bool Predictor::is_good(Output output, std::span<const double> sample) const {
    for (std::size_t n = 0; n < sample.size(); ++n) {
        const auto [least, most] = limits(model_.free[n]);
        if (!(sample[n] >= least && sample[n] <= most)) return false;
        if (output == Output::log_posterior && std::isinf(priors_[n].penalty(sample[n]))) return false;
    }
    return true;
}

std::vector<double> Predictor::evaluate(Output output, std::span<const double> samples,
                                        const Listener& listener) {
    constexpr Index values_at_once = 1 << 22;
    const Stopwatch stopwatch;
    const Index dimensions = model_.dimensions();
    const Index total = std::ssize(samples) / dimensions;
    const Index columns = width(output);
    std::vector<double> values = room_for(total, columns);
    const auto sample = [&](Index n) { return samples.subspan(n * dimensions, dimensions); };

    std::map<Zones::Zone, std::vector<Index>> members;
    Index done = 0;
    for (Index n = 0; n < total; ++n) {
        if (is_good(output, sample(n))) {
            members[zones_.of(sample(n))].push_back(n);
        } else {
            std::fill_n(&values[n * columns], columns, value_if_bad(output));
            ++done;
        }
    }
    for (const auto& [zone, numbers] : members) {
        for (Index first = 0; first < std::ssize(numbers);) {
            const Solvers& solvers = solvers_for(output, zone, listener);
            const Index batch =
                output == Output::phases ? solvers.phases->batch() : solvers.likelihood->batch();
            Matrix some(std::min({batch, 1 + values_at_once / columns, std::ssize(numbers) - first}),
                        dimensions);
            for (Index n = 0; n < some.rows(); ++n)
                std::ranges::copy(sample(numbers[first + n]), &some(n, 0));
            const Matrix found = compute(output, solvers, some);
            for (Index n = 0; n < some.rows(); ++n)
                std::ranges::copy(found.row(n), &values[numbers[first + n] * columns]);
            first += some.rows();
            done += some.rows();
            if (done < total && !listener.on_progress({done, total, stopwatch.seconds(), "sample"}))
                return values;
        }
    }
    return values;
}

/// For one more solver, at the cost of those kept for other zones.
void Predictor::make_room(Output output) {
    const Demand demand = output == Output::phases ? demand_of(model_, wanted_) : demand_of(model_);
    if (solvers_.size() <= max_zones && place_on(device_, demand).shortage.empty()) return;
    solvers_.clear();
    const std::string shortage = place_on(device_, demand).shortage;
    if (!shortage.empty()) throw InputError(shortage);
}

Predictor::Solvers& Predictor::solvers_for(Output output, const Zones::Zone& zone, const Listener& listener) {
    if (Solvers& kept = solvers_[zone];
        output == Output::phases ? kept.phases != nullptr : kept.likelihood != nullptr)
        return kept;
    make_room(output);
    Solvers& solvers = solvers_[zone];
    const auto keep = [&](auto& solver, auto converged) {
        const double error = std::isnan(converged.error) ? HUGE_VAL : converged.error;
        solver = std::move(converged.solver);
        if (error <= model_.mesh.tolerance || error <= 100 * worst_error_) return;
        worst_error_ = error;
        listener.on_warning(
            fmt::format("For couplings such as [{:.3g}] the mesh is off by about {:.2g} degrees, against a "
                        "mesh.tolerance of {:g}{}.",
                        fmt::join(zones_.probes(zone).row(0), ", "), error, model_.mesh.tolerance,
                        model_.mesh.sets_its_error() ? "; leave out [mesh] to have one chosen" : ""));
    };
    if (output == Output::phases) {
        keep(solvers.phases, resolve(model_, wanted_, zones_.probes(zone), device_));
    } else {
        keep(solvers.likelihood, resolve(model_, zones_.probes(zone), device_));
    }
    return solvers;
}

Matrix Predictor::compute(Output output, const Solvers& solvers, const Matrix& samples) const {
    if (output == Output::phases) return solvers.phases->predict(samples);
    if (output == Output::predictions) return solvers.likelihood->predict(samples);
    Matrix values(samples.rows(), width(output));
    if (output == Output::residuals) {
        const Matrix predictions = solvers.likelihood->predict(samples);
        parallel_for(
            threads_for(std::ssize(values.values()), device_.threads()), samples.rows(), [&](Index n, int) {
                std::ranges::copy(Comparison(*model_.data, predictions.row(n)).residuals, &values(n, 0));
            });
        return values;
    }
    values.values() = solvers.likelihood->chi2(samples);
    for (Index n = 0; n < samples.rows(); ++n) {
        double& value = values(n, 0);
        if (std::isnan(value)) value = HUGE_VAL;
        if (output == Output::chi2) continue;
        for (Index d = 0; d < samples.columns(); ++d) value += priors_[d].penalty(samples(n, d));
        value /= -2;
    }
    return values;
}

}  // namespace undula::scattering
