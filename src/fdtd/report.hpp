// What a run says of itself.
#pragma once

#include <string>
#include <vector>

#include "fdtd/recorder.hpp"
#include "fdtd/scheme.hpp"
#include "io/job.hpp"

namespace undula::fdtd {

/// A case is in any consistent units, which the files call by these names.
inline constexpr const char* length_unit = "l";
inline constexpr const char* time_unit = "t";

/// Fills in what is known before the first step, and warns of what looks like a mistake.
void report_scheme(const Scheme& scheme, io::Job& job);
void report_plan(const Scheme& scheme, const Plan& plan, io::Job& job);

/// The table `traces`, with no rows.
Table empty_traces(const Scheme& scheme);
/// The summary's `receivers`, and the tables `receivers` and `spectra`.
void report_receivers(const Scheme& scheme, const Recorder& recorder, io::Job& job);

}  // namespace undula::fdtd
