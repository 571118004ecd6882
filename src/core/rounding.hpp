// What cancellation does to a formula: a cure for its usual forms, and a bound for the rest.
#pragma once

#include <span>

#include "core/expression.hpp"

namespace undula {

/// The same real formula, with sums such as exp(x) - 1, 2 - cos(x) - cos(y) and log(1 + x) in forms that keep
/// their digits near 0.
Expression without_cancellation(const Expression& expression);

/// How far rounding may have moved the real part at a point, which is taken as exact.
double rounding_error(const Expression& expression, std::span<const double> variables);

}  // namespace undula
