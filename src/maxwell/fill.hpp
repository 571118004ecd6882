#pragma once

#include "fdtd/store.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

/// Gives each of a scheme's arrays its first values. Throws InputError if a field is not finite in `Real`.
template <class Real>
void fill(const Scheme& scheme, fdtd::Store& store, int threads);

}  // namespace undula::maxwell
