#pragma once

#include <functional>
#include <optional>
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
    /// Where the fit from the model's own couplings ended, if this one is from another start.
    std::optional<inference::Minimum> abandoned;

    bool has_converged() const { return minimum.outcome == inference::Minimum::Outcome::converged; }
};

/// Whether chi^2 is far above what the errors of the data allow.
bool is_poor(const Fit& fit, const Model& model);

/// Least squares on the CPU, on a mesh that is converged where the couplings end. A far start ends on a
/// plateau or in a wrong valley, so if the model's own gives a poor fit or none, `fallback`'s couplings are
/// tried too.
Fit fit(const Model& model, const Chiral& fallback, const FitOptions& options);

}  // namespace undula::scattering
