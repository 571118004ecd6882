#pragma once

#include <span>

#include "core/portable.hpp"

namespace undula::inference {

struct Marginal {
    double mean = 0;
    double sd = 0;
    double lower = 0;  ///< The 16 % quantile, one sd below the median of a normal distribution.
    double median = 0;
    double upper = 0;
    double r_hat = 0;
    double ess = 0;
};

/// Of [draw][chain], with at least four draws. R-hat is that of Vehtari et al. (2021): from halves of chains,
/// by ranks, and the worse of the values' and of their distances from the median. The effective sample size
/// is their bulk one, over all chains. Neither is a number if nothing moved.
Marginal summarise(std::span<const double> draws, Index chains);

}  // namespace undula::inference
