// The choice of a mesh: finer ones are tried until two agree.
#pragma once

#include <memory>
#include <optional>

#include "scattering/likelihood.hpp"
#include "scattering/method.hpp"
#include "scattering/phase_batch.hpp"
#include "scattering/problem.hpp"

namespace undula::scattering {

/// The larger of two errors, or the one that is not a number.
inline double worse(double a, double b) {
    return std::isnan(a) || a > b ? a : b;
}

struct Resolved {
    std::unique_ptr<Method> method;
    std::optional<MeshRule> rule;  ///< Absent for the radial equation.
    /// In degrees: how far the phases moved in the last refinement, or for a given mesh, how far they lie
    /// from converged ones. A binding energy counts as 1e-5 degrees for each part in 10^6.
    double error = 0;
};

Resolved resolve(const Problem& problem, const std::vector<Channel>& channels, const Device& device,
                 const Poll& poll);

/// On a mesh of the case's kind and scale, or with no points on the one that serves best.
std::unique_ptr<Method> method_with(int points, const Problem& problem, const Device& device,
                                    const Poll& poll);

template <class Solver>
struct Converged {
    std::unique_ptr<Solver> solver;
    double error = 0;  ///< As above, for the predictions.
};

/// The coarsest mesh that serves all the samples in the rows of `probes`.
Converged<Likelihood> resolve(const Model& model, const Matrix& probes, const Device& device);
Converged<PhaseBatch> resolve(const Model& model, const PhaseBatch::Wanted& wanted, const Matrix& probes,
                              const Device& device);

/// The error of the predictions for these samples, against a mesh that is finer and made for them.
double audit(Likelihood& likelihood, const Matrix& samples);

}  // namespace undula::scattering
