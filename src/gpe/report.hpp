// Observables as the summary and the table show them.
#pragma once

#include <vector>

#include "io/table.hpp"
#include "undula/gpe.hpp"
#include "undula/value.hpp"

namespace undula::gpe {

// The equation has hbar = m = 1, and lengths in any unit l.
inline constexpr const char* length_unit = "l";
inline constexpr const char* time_unit = "m l^2/hbar";

Value to_summary(const Observables& observables);
io::Row to_row(const Observables& observables, double t);

}  // namespace undula::gpe
