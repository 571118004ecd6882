// The kicks of a mixture.
#pragma once

#include "gpe/flows.hpp"

namespace undula::gpe {

/// Starts compiling the kick along `axis`.
template <class Real>
void prepare_mixture(Flows<Real>& flows, int axis);

/// The whole of `pass`. With long-range terms, the part up to their convolutions has been run on return.
template <class Real>
Launch kick_mixture(Flows<Real>& flows, const Components<Real>& psi, const Pass& pass);

}  // namespace undula::gpe
