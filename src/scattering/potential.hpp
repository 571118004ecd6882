#pragma once

#include <cmath>
#include <vector>

#include "device/device.hpp"
#include "scattering/mesh.hpp"
#include "scattering/sheet.hpp"

namespace undula::scattering {

/// A potential in momentum space, in MeV^-2, between states with <p'|p> = delta(p' - p)/p^2.
class Potential {
public:
    virtual ~Potential() = default;

    /// Fills every plane of the sheets, which lie on `device`.
    virtual void tabulate(const Device& device, const Layout& layout) const = 0;
    /// If not, `tabulate` is given the host.
    virtual bool runs_on_gpu() const { return false; }
    /// Nodes above this momentum are left out of the matrices.
    virtual double horizon() const { return HUGE_VAL; }

    /// The operators whose weights differ from sample to sample.
    virtual std::vector<int> varying_terms(const Channel& /*channel*/) const { return {}; }
    /// If so, the sheets lack the regulator, and each sample applies its own.
    virtual bool has_varying_regulator() const { return false; }
};

/// The sizes that suit a potential.
struct Scales {
    MeshRule mesh;         ///< Without its points.
    double tangent = 0;    ///< The scale for a tangent mesh.
    double threshold = 0;  ///< A momentum far below any on which the potential varies.
};

}  // namespace undula::scattering
