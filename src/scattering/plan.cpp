#include "scattering/plan.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "scattering/score.hpp"
#include "scattering/sweep.hpp"

namespace undula::scattering {
namespace {

constexpr double gpu_start_seconds = 0.3;
constexpr int usual_model_points = 48;

/// What a run takes. Times are for one core, to within a factor of a few.
struct Estimate {
    double gpu_work = 0;  ///< Seconds that a GPU would take off the CPU.
    double table_values = 0;
    double kept_values = 0;  ///< In a checkpoint.
    double working_bytes = 2e8;
    std::vector<std::string> methods;
    std::vector<std::string> tables;
};

void add_phases(const Problem& problem, Estimate& estimate) {
    const auto listed = static_cast<double>(count_phases(problem.channels));
    const auto solved = static_cast<double>(count_phases(solved_channels(problem)));
    const auto angles = static_cast<double>(problem.angles ? problem.angles->size() : 0);
    const auto energies = static_cast<double>(problem.energies.size());
    const double order = problem.mesh.points.value_or(26);
    if (problem.by_lu) {
        estimate.gpu_work += energies * solved * 4e-9 * std::pow(order, 3);
    } else if (problem.mesh.points && problem.has_spin()) {
        estimate.gpu_work += energies * order * (2e-6 + solved * 4e-9 * order);
    }
    estimate.table_values += energies * (2 + listed + (problem.angles ? 2 + 4 * angles : 0));
    estimate.table_values += static_cast<double>(problem.study.size()) * energies * (3 + listed);
    const double finest =
        std::max<double>(order, problem.study.empty() ? 0 : std::ranges::max(problem.study));
    estimate.working_bytes += 8 * energies + solved * (64 * finest * finest + angles * sizeof(Shares));

    const bool is_radial =
        std::holds_alternative<Problem::Local>(problem.potential) && !problem.mesh.is_given();
    estimate.methods.emplace_back(problem.by_lu ? "complex LU"
                                                : (is_radial ? "radial equation" : "tridiagonal reduction"));
    if (energies > 0) estimate.tables.emplace_back("phases");
    if (problem.angles) estimate.tables.insert(estimate.tables.end(), {"cross_sections", "angular"});
    if (!problem.study.empty()) estimate.tables.emplace_back("convergence");
}

/// Adds the tables of a likelihood, and returns the seconds for one sample.
double add_model(const Model& model, double samples_at_once, Estimate& estimate) {
    std::set<double> energies;
    std::set<double> bindings;
    for (const Datum& datum : model.data->rows) {
        if (is_observable(datum.quantity)) energies.insert(datum.energy);
        if (datum.quantity == Quantity::binding) bindings.insert(datum.value);
    }
    const auto rows = static_cast<double>(model.data->rows.size());
    const double phases =
        rows + static_cast<double>(std::ssize(energies) * count_phases(channels_up_to(model.j_max, true)) +
                                   std::ssize(bindings) * BindingSearch::nodes);
    const double order = model.mesh.points.value_or(usual_model_points);
    estimate.working_bytes += phases * (model.is_low_rank() ? 32 * order + 800 : 160 * order);
    if (!model.is_low_rank()) estimate.working_bytes += std::min(48 * phases * samples_at_once, 6e8);
    return model.is_low_rank() ? (energies.empty() ? 3e-9 : 1e-8) * rows : 2e-7 * phases;
}

void add_scan(const Problem& problem, Estimate& estimate) {
    const ScanRequest& scan = *problem.scan;
    const auto count = static_cast<double>(scan.count);
    const double kept = std::min(static_cast<double>(scan.keep), count);
    const double seconds = add_model(problem.model(scan.free), probe_count, estimate);
    const bool waits_for_file = std::holds_alternative<std::filesystem::path>(scan.source) && seconds < 1e-6;
    if (!waits_for_file) estimate.gpu_work += seconds * count;
    estimate.table_values += kept * static_cast<double>(scan.free.size() + 3);
    estimate.working_bytes += std::min(400 * count, 2e8) + 600 * kept;
    estimate.kept_values += kept * static_cast<double>(scan.free.size() + 2);
    estimate.methods.emplace_back("scan");
    estimate.tables.emplace_back("scan");
}

void add_posterior(const Problem& problem, int threads, Estimate& estimate) {
    constexpr double gpu_move_seconds = 3e-4;  // however few the chains are
    const auto& [free, sampling] = *problem.posterior;
    const auto chains = static_cast<double>(sampling.chains);
    const double seconds = add_model(problem.model(free), chains, estimate) + 2e-7;
    const double moves =
        2 * static_cast<double>(sampling.draws + sampling.warmup) * static_cast<double>(sampling.thin);
    estimate.gpu_work += moves * std::max(0.0, seconds * chains - threads * gpu_move_seconds);
    const double draws = chains * static_cast<double>(sampling.draws);
    estimate.table_values += draws * static_cast<double>(free.size() + 4);
    estimate.working_bytes +=
        inference::working_bytes(sampling) + 56 * draws * std::min<double>(threads, free.size());
    estimate.kept_values += draws * static_cast<double>(free.size() + 1) + 3000;
    estimate.methods.emplace_back("Markov chains");
    estimate.tables.emplace_back("posterior");
}

Demand demand_of(const Estimate& estimate, bool has_data) {
    const double host_bytes = 8 * estimate.table_values + estimate.working_bytes;
    const double gpu_bytes = std::min(estimate.working_bytes, 4e9) + (has_data ? 2e9 : 0);
    return {.footprint =
                [=](const Device& device) { return Footprint{host_bytes, device.gpu() ? gpu_bytes : 0}; },
            .cure = "use fewer energies, channels, rows of data or samples, or a larger machine"};
}

}  // namespace

io::Plan plan_of(const Problem& problem, int threads) {
    Estimate estimate;
    add_phases(problem, estimate);
    if (problem.data) {
        add_model(problem.model({}), 1, estimate);
        estimate.tables.emplace_back("residuals");
    }
    if (problem.fit) {
        add_model(problem.model(problem.fit->free), probe_count, estimate);
        estimate.methods.emplace_back("least squares");
    }
    if (problem.scan) add_scan(problem, estimate);
    if (problem.posterior) add_posterior(problem, threads, estimate);

    Demand demand = demand_of(estimate, static_cast<bool>(problem.data));
    demand.gpu_pays = estimate.gpu_work > gpu_start_seconds * threads;
    return {.method = listing(estimate.methods, " and "),
            .demand = demand,
            .output_bytes = 28 * estimate.table_values,
            .tables = estimate.tables,
            .files = problem.inputs,
            .checkpoint_bytes = 8 * estimate.kept_values};
}

Demand demand_of(const Model& model) {
    Estimate estimate;
    add_model(model, probe_count, estimate);
    return demand_of(estimate, true);
}

Demand demand_of(const Model& model, const PhaseBatch::Wanted& wanted) {
    const auto phases = static_cast<double>(count_phases(wanted.channels) * std::ssize(wanted.energies));
    Estimate estimate;
    estimate.working_bytes += 80 * phases * model.mesh.points.value_or(usual_model_points);
    return demand_of(estimate, false);
}

}  // namespace undula::scattering
