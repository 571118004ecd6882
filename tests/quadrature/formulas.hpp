// What the tests of cubature share.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "quadrature/cubature.hpp"
#include "support.hpp"

namespace undula::test {

using quadrature::Rule;

inline constexpr double infinity = HUGE_VAL;

/// Sokurov's test, over [0, 5]²: 2 [Si(e⁵) - Si(1)] [Ci(e⁵) - Ci(1)].
inline constexpr const char* sokurov = "sin(exp(x) + exp(y))";
inline constexpr double sokurov_value = -0.43067614692217996;

inline constexpr std::array variable_names{"x", "y", "z", "u", "v", "w"};

inline quadrature::Integrand integrand_of(const std::string& formula, std::size_t dimensions) {
    const std::vector<std::string> names(variable_names.begin(), variable_names.begin() + dimensions);
    return {.names = names, .formula = Formula(formula, {.variables = names})};
}

inline Integral integral_of(const Device& device, const std::string& formula,
                            const std::vector<Limits>& limits, const IntegrateOptions& options = {},
                            Precision precision = Precision::f64) {
    return quadrature::integrate(integrand_of(formula, limits.size()), limits, options, device, precision);
}

/// Whether it converged, and its own estimate covers its error. `exact` may be a few rounding errors off.
inline testing::AssertionResult is_right(const Integral& found, double exact) {
    if (found.outcome == Integral::Outcome::converged &&
        std::abs(found.value - exact) <= *found.error + 1e-14 * std::abs(exact))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "off by " << found.value - exact << ", with an estimate of "
                                       << found.error.value_or(NAN) << "; " << found.failure;
}

}  // namespace undula::test
