// What the scattering tests share.
#pragma once

#include <string>
#include <vector>

#include "scattering/chiral.hpp"
#include "support.hpp"

namespace undula::test {

/// NNLO_opt at 10 MeV, with assignments as for --set.
Case chiral(const std::vector<std::string>& assignments);
/// Without a potential yet, at 0.1, 0.5, 1 and 2 /fm, with hbar^2/2mu = 41.47 MeV fm^2.
Case spinless(const std::vector<std::string>& assignments);
/// `chiral`, with these rows under the header energy,quantity,angle,value,error,group,norm_error.
Case calibration(const std::string& rows, const std::vector<std::string>& assignments);

/// The phases of five channels at seven momenta, for `count` seeded samples within a fifth of NNLO_opt's
/// couplings. The potential is built on the host, and a GPU gets its kernel for many samples.
Numbers solve_random_samples(const Device& device, const scattering::MeshRule& rule,
                             const std::vector<scattering::Coupling>& free, Index count);

}  // namespace undula::test
