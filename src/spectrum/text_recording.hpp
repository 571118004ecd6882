#pragma once

#include "spectrum/recording.hpp"

namespace undula::spectrum {

/// Reads the chosen channels of a table, and resamples them if need be. Throws InputError.
Recording read_text(const Source& source, const Reading& reading);

}  // namespace undula::spectrum
