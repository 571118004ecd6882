#pragma once

#include <vector>

#include "core/dense.hpp"
#include "inference/moves.hpp"
#include "io/archive.hpp"

namespace undula::inference {

struct Sampling {
    Index chains = 64;
    Index draws = 1000;
    Index warmup = 1000;
    Index thin = 1;
    std::uint64_t seed = 0;
    std::vector<Prior> priors;
};

struct Draws {
    Index chains = 0;
    Index count = 0;  ///< For each chain.
    /// [dimension][draw][chain], with chi^2 after the last dimension.
    std::vector<std::vector<double>> values;
    /// The shares of the moves that were taken.
    double leap_rate = 0;
    double walk_rate = 0;
    double seconds = 0;  ///< With the warm-up.
};

/// Samples exp(-chi^2/2) times the priors with independent chains, which start around `mean`.
///
/// Between two draws lie `thin` pairs of a leap and a step of a random walk. Leaps cross a nearly normal
/// posterior at once, and the walk copes with any other. The warm-up fits their `Frame` to the draws of all
/// chains. The ranks of the device's team share the chains, and the first gets the values.
Draws sample(Objective& objective, const Sampling& sampling, const std::vector<double>& mean,
             const Matrix& covariance, const io::Bookmark& bookmark = {});

/// The most memory that `sample` takes besides the draws that it returns.
double working_bytes(const Sampling& sampling);

/// The draws after the warm-up that each chain had when they were saved.
Index draws_in(const io::Archive& archive);

}  // namespace undula::inference
