#pragma once

#include "spectrum/recording.hpp"

namespace undula::spectrum {

/// Reads the chosen channels of a table, and resamples them if need be. Throws InputError.
Recording read_text(const Source& source, const Reading& reading);

/// The warning for a rate that a user puts in the place of a file's.
std::string rate_overridden(double given, double own);

}  // namespace undula::spectrum
