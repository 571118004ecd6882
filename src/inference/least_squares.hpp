#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/dense.hpp"

namespace undula::inference {

struct Linearised {
    std::vector<double> residuals;
    Matrix jacobian;  ///< [residual][parameter]
};

struct LeastSquares {
    /// Where there are none, some are not numbers.
    std::function<std::vector<double>(std::span<const double>)> residuals;
    std::function<Linearised(std::span<const double>)> linearise;
    /// Asked at each iteration, with its number.
    std::function<bool(int)> goes_on = [](int) { return true; };
    int max_iterations = 500;
};

struct Minimum {
    enum class Outcome : std::uint8_t {
        converged,   ///< To a thousandth of each error, or where rounding stops it, a hundredth.
        degenerate,  ///< The residuals do not fix the parameters `loose`.
        stalled,
        exhausted,
        stopped,
    };

    Outcome outcome = Outcome::stalled;
    std::vector<double> values;
    double chi2 = 0;
    int iterations = 0;
    Matrix covariance;  ///< (J^T J)^-1, unless some parameter is loose.
    std::vector<int> loose;
};

/// By Levenberg and Marquardt's method, with the geodesic acceleration of Transtrum and Sethna (2012), which
/// follows narrow curved valleys. There must be as many residuals as parameters, or more.
Minimum minimise(const LeastSquares& problem, std::vector<double> start);

}  // namespace undula::inference
