// What the solver finds, as the summary and the tables show it: in the case's units.
#pragma once

#include <string_view>

#include "gpe/measurement.hpp"
#include "gpe/model.hpp"
#include "io/table.hpp"
#include "undula/gpe.hpp"
#include "undula/value.hpp"

namespace undula::gpe {

Observables in_units(Observables observables, const Units& units);

/// These take what is in the case's units already.
Value to_summary(const Observables& observables);
Value with_convergence(Value summary, const GroundState& state);
io::Row to_row(const Observables& observables, double t, const Units& units);
/// Whether such a row may have a column of that name.
bool is_observable(std::string_view name);
/// Adds a row for each, and the columns if there are none yet.
void append_vortices(Table& table, const Observables& observables, double t, const Units& units);

/// One entry for each start.
Value::List describe_starts(const Relaxation& relaxation, const Units& units);
/// The model's coefficients at t = 0.
Value describe_couplings(const Stage& stage, const Units& units);

}  // namespace undula::gpe
