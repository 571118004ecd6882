// The way in to every rule, for the program and for the public function.
#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"
#include "quadrature/effort.hpp"
#include "quadrature/integrand.hpp"

namespace undula::quadrature {

/// In the order of `Rule`.
const std::vector<std::string>& rule_names();

/// Throws InputError, naming the option or the variable, if `integrate` could not take these.
void check(const Integrand& integrand, const std::vector<Limits>& limits, const IntegrateOptions& options);

/// The most evaluations that it may take.
double most_evaluations(const IntegrateOptions& options, std::size_t dimensions);

/// The threads are the device's, and a GPU needs a formula. The adaptive rule is always in f64.
Integral integrate(Integrand integrand, const std::vector<Limits>& limits, const IntegrateOptions& options,
                   const Device& device, Precision precision = Precision::f64);

}  // namespace undula::quadrature
