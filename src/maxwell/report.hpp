// What a run of Maxwell's equations says beyond what all waves do.
#pragma once

#include "io/job.hpp"
#include "maxwell/fluxes.hpp"
#include "maxwell/plane_wave.hpp"

namespace undula::maxwell {

/// The summary's `fluxes`, and the table of that name, at `level`.
void report_fluxes(const Scheme& scheme, const Fluxes::Spectra& spectra, std::span<const IncidentWave> waves,
                   Index level, io::Job& job);

}  // namespace undula::maxwell
