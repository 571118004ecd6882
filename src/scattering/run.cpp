#include "scattering/run.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text.hpp"
#include "scattering/report.hpp"

namespace undula::scattering {
namespace {

constexpr double gpu_start_seconds = 0.3;

/// What a run takes: the time on one core to within a factor of a few, and its numbers.
struct Estimate {
    double gpu_work = 0;  ///< Seconds that a GPU would take off the CPU.
    double table_values = 0;
    double working_bytes = 2e8;
};

double phases_up_to(int j_max, bool has_spin) {
    return has_spin ? 5 * j_max + 2 : j_max + 1;
}

void add_phases(const Problem& problem, Estimate& estimate) {
    double listed = 0;
    for (const Channel& channel : problem.channels) listed += channel.phases();
    const double solved =
        std::max(listed, problem.angles ? phases_up_to(problem.j_max, problem.has_spin()) : 0);
    const auto energies = static_cast<double>(problem.energies.size());
    const double order = problem.mesh.points.value_or(26);
    if (problem.by_lu) {
        estimate.gpu_work += energies * solved * 4e-9 * std::pow(order, 3);
    } else if (problem.mesh.points && problem.has_spin()) {
        estimate.gpu_work += energies * order * (2e-6 + solved * 4e-9 * order);
    }
    estimate.table_values +=
        energies * (2 + listed + (problem.angles ? 2 + 4 * static_cast<double>(problem.angles->size()) : 0));
    estimate.working_bytes += 8 * energies + 64 * solved * order * order;
}

/// Adds the tables of a likelihood, and returns the seconds for one sample.
double add_model(const Model& model, double samples_at_once, Estimate& estimate) {
    std::set<double> energies;
    for (const Datum& datum : model.data->rows) {
        if (is_observable(datum.quantity)) energies.insert(datum.energy);
    }
    const auto rows = static_cast<double>(model.data->rows.size());
    const double phases = rows + static_cast<double>(energies.size()) * phases_up_to(model.j_max, true);
    const double order = model.mesh.points.value_or(48);
    estimate.working_bytes += phases * (model.is_low_rank() ? 32 * order + 800 : 160 * order);
    if (!model.is_low_rank()) estimate.working_bytes += std::min(48 * phases * samples_at_once, 6e8);
    return model.is_low_rank() ? (energies.empty() ? 3e-9 : 1e-8) * rows : 2e-7 * phases;
}

io::Plan plan_of(const Problem& problem, int threads) {
    Estimate estimate;
    add_phases(problem, estimate);
    const bool is_radial = std::holds_alternative<Problem::Local>(problem.potential) &&
                           !problem.mesh.is_given() && !problem.by_lu;
    std::vector<std::string> parts{is_radial ? "radial equation"
                                             : (problem.by_lu ? "complex LU" : "tridiagonal reduction")};
    if (problem.data) add_model(problem.model({}), 1, estimate);
    if (problem.fit) {
        add_model(problem.model(problem.fit->free), 32, estimate);
        parts.emplace_back("least squares");
    }
    if (const auto& scan = problem.scan) {
        const double seconds = add_model(problem.model(scan->free), 32, estimate);
        if (std::holds_alternative<inference::Box>(scan->source) || seconds > 1e-6)
            estimate.gpu_work += seconds * static_cast<double>(scan->count);
        estimate.table_values +=
            static_cast<double>(std::min(scan->keep, scan->count) * (std::ssize(scan->free) + 3));
        estimate.working_bytes +=
            std::min(400 * static_cast<double>(scan->count), 2e8) + 600 * static_cast<double>(scan->keep);
        parts.emplace_back("scan");
    }
    if (const auto& posterior = problem.posterior) {
        const auto [chains, draws, warmup, thin, seed, priors] = posterior->sampling;
        const double seconds =
            add_model(problem.model(posterior->free), static_cast<double>(chains), estimate) + 2e-7;
        const double moves = 2.0 * static_cast<double>(draws + warmup) * static_cast<double>(thin);
        // Few chains leave a GPU waiting for its launches.
        estimate.gpu_work += moves * std::max(0.0, seconds * static_cast<double>(chains) - threads * 2e-4);
        const double values = static_cast<double>(chains) * static_cast<double>(draws);
        estimate.table_values += values * static_cast<double>(posterior->free.size() + 4);
        estimate.working_bytes += 56 * values * std::min<double>(threads, posterior->free.size());
        parts.emplace_back("Markov chains");
    }
    const auto footprint = [estimate, has_data = problem.data != nullptr](const Device& device) {
        return Footprint{
            .host_bytes = 8 * estimate.table_values + estimate.working_bytes,
            .device_bytes = device.gpu() ? std::min(estimate.working_bytes, 4e9) + (has_data ? 2e9 : 0) : 0};
    };
    return {
        .method = listing(parts, " and "),
        .demand = {.footprint = footprint, .gpu_pays = estimate.gpu_work > gpu_start_seconds * threads},
        .output_bytes = 28 * estimate.table_values,
        .tables = {"phases", "cross_sections", "angular", "convergence", "residuals", "scan", "posterior"},
        .files = problem.inputs};
}

void report_couplings(const Chiral& chiral, io::Job& job) {
    for (int n = 0; n < coupling_count; ++n) {
        const auto coupling = static_cast<Coupling>(n);
        if (chiral.has(coupling))
            job.summary().set(std::string("couplings.") + describe(coupling).name, chiral.couplings[n]);
    }
}

}  // namespace

void run_case(const Case& description, io::Job& job) {
    Problem problem = read_case(description);
    const Device device = job.admit(plan_of(problem, threads_of(job.resources())));
    if (job.resources().precision == Precision::f32) {
        job.summary().set("precision", "f64");
        job.warn("Scattering has no f32, which could not hold its phases to 1e-5 degrees; it runs in f64.");
    }
    for (const std::string& warning : problem.warnings) job.warn(warning);
    if (job.is_dry_run()) return;

    job.begin({});
    if (problem.fit && !report_fit(problem, device, job)) return;
    if (const auto* chiral = std::get_if<Chiral>(&problem.potential)) report_couplings(*chiral, job);
    if (problem.data) report_data(problem, device, job);
    if (!report_phases(problem, device, job)) return;
    if (problem.scan && !report_scan(problem, device, job)) return;
    if (problem.posterior) report_posterior(problem, device, job);
}

}  // namespace undula::scattering
