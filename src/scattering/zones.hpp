#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/dense.hpp"
#include "scattering/model.hpp"

namespace undula::scattering {

/// Cuts the space of the free couplings into zones that one mesh can serve. A sample then has a converged
/// mesh wherever it lies, and its results do not depend on what was asked before or beside it.
///
/// The cutoff and the regulator's power, which set the mesh's length, are cut into narrow bands. The other
/// couplings share a row of nested boxes around the case's values.
class Zones {
public:
    using Zone = std::array<int, 3>;  ///< The box, and the two bands.

    explicit Zones(const Model& model);

    /// The sample must be within the couplings' limits.
    Zone of(std::span<const double> sample) const;
    /// Samples that stand for all of a zone.
    Matrix probes(const Zone& zone) const;

private:
    std::vector<Coupling> free_;
    std::vector<double> centre_;
    std::vector<double> reach_;  ///< Of the innermost box.
};

}  // namespace undula::scattering
