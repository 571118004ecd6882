#pragma once

#include "fdtd/store.hpp"
#include "wave/scheme.hpp"

namespace undula::wave {

/// Gives each of a scheme's arrays its first values. Throws InputError if a field is not finite in `Real`.
template <class Real>
void fill(const Scheme& scheme, fdtd::Store& store, int threads);

}  // namespace undula::wave
