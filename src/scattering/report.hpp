// The parts of a run. Each computes its results, and leaves them with the job.
#pragma once

#include <optional>
#include <string_view>

#include "io/job.hpp"
#include "scattering/fit.hpp"

namespace undula::scattering {

/// A longer list is in the tables alone.
inline constexpr std::size_t longest_summary_list = 1000;

struct ScanState {
    inference::Tally tally;
    double seconds = 0;

    void keep(const io::Archive& archive) {
        archive("tally", tally);
        archive("seconds", seconds);
    }
};

// Each returns whether to go on, and throws RunError if its result has not converged.

/// Puts the fitted couplings into the problem.
bool report_fit(Problem& problem, const Device& device, io::Job& job);
/// These two are shared by all ranks. The scan goes on from `state`, which the posterior's checkpoints keep
/// too.
bool report_scan(const Problem& problem, const Device& device, io::Job& job, ScanState& state);
bool report_posterior(const Problem& problem, const Device& device, io::Job& job, ScanState& scan);
/// The potential beside each row of the data.
void report_data(const Problem& problem, const Device& device, io::Job& job);
/// Phases, thresholds, bound states and observables. The energies move from the problem into the table.
bool report_phases(Problem& problem, const Device& device, io::Job& job);

// What they share.

void report_threshold(const Problem& problem, const Method& method, io::Job& job);

/// `fit`, with its progress and a warning if it had to start again.
Fit best_fit(const Problem& problem, const Model& model, FitOptions options, io::Job& job);
/// Why a fit has not converged, and what to do.
std::string trouble_of(const Fit& fit, const Model& model, const char* cure);

Value::Table by_coupling(const std::vector<Coupling>& free, const auto& value_of) {
    Value::Table table;
    for (Index n = 0; n < std::ssize(free); ++n) table.push_back({describe(free[n]).name, value_of(n)});
    return table;
}

Value rows_of(const Matrix& matrix);
Value correlation_of(const Matrix& covariance);
void add_coupling_columns(Table& table, const std::vector<Coupling>& free);
const char* path_of(const Model& model);

/// For the summary. Without a rule, it is the radial grid.
Value describe_mesh(const std::optional<MeshRule>& rule, double error);
/// Warns of an error above the tolerance. If it is far above, on a mesh of our choice, it throws RunError.
void judge_mesh(std::string_view what, double error, const MeshRequest& mesh, io::Job& job);

}  // namespace undula::scattering
