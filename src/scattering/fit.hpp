#pragma once

#include <functional>
#include <span>

#include "inference/least_squares.hpp"
#include "inference/moves.hpp"
#include "scattering/resolve.hpp"

namespace undula::scattering {

/// Predictions beside the data, with each group at its best normalisation.
struct Comparison {
    std::vector<double> norms;
    /// (N theory - value)/error for each row, and then (N - 1)/error for each group.
    std::vector<double> residuals;

    Comparison(const Data& data, std::span<const double> predictions);
    double chi2() const;
};

struct FitOptions {
    std::vector<inference::Prior> priors;  ///< For each free coupling, or none at all.
    int max_iterations = 500;
    int threads = 1;
    std::function<bool(int)> goes_on = [](int) { return true; };
};

struct Fit {
    inference::Minimum minimum;
    std::vector<double> norms;
    double mesh_error = 0;

    bool has_converged() const { return minimum.outcome == inference::Minimum::Outcome::converged; }
};

/// The potential, with each free contact in turn moved to its best value on the whole line. A scattering
/// length has poles, and beyond them lie plateaus that no descent can leave.
Chiral searched(Model model, int threads);

/// Least squares from the model's couplings, on a mesh that is converged where they end. It runs on the CPU.
Fit fit(const Model& model, const FitOptions& options);

}  // namespace undula::scattering
