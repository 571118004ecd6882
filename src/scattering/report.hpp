// The parts of a run. Each computes its results, and leaves them with the job.
#pragma once

#include <optional>
#include <string_view>

#include "io/job.hpp"
#include "scattering/problem.hpp"

namespace undula::scattering {

/// A longer list is in the tables alone.
inline constexpr std::size_t longest_summary_list = 1000;

// Each returns whether to go on, and throws RunError if its result has not converged.

/// Puts the fitted couplings into the problem.
bool report_fit(Problem& problem, const Device& device, io::Job& job);
bool report_scan(const Problem& problem, const Device& device, io::Job& job);
bool report_posterior(const Problem& problem, const Device& device, io::Job& job);
/// The potential beside each row of the data.
void report_data(const Problem& problem, const Device& device, io::Job& job);
/// Phases, thresholds, bound states and observables.
bool report_phases(const Problem& problem, const Device& device, io::Job& job);

/// For the summary. Without a rule, it is the radial grid.
Value describe_mesh(const std::optional<MeshRule>& rule, double error);
/// Warns of an error above the tolerance. If it is far above, on a mesh of our choice, it throws RunError.
void judge_mesh(std::string_view what, double error, const MeshRequest& mesh, io::Job& job);

}  // namespace undula::scattering
