#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scattering/potential.hpp"

namespace undula::scattering {

/// V(r) in MeV, with r in fm.
struct RadialFunction {
    std::function<double(double)> value;
    std::string label;
};

/// A local potential, cut into panels on each of which it is smooth. Lengths are in fm.
class LocalPotential final : public Potential {
public:
    /// For momenta from `lowest` to `highest`. Throws InputError if the potential is not finite, pulls
    /// particles into the origin, or falls off too slowly to have phases.
    LocalPotential(RadialFunction function, double mass, double lowest, double highest);

    /// M V(r), in 1/fm^2.
    double strength(double r) const;
    /// From where the wave function begins to where the potential ends. Jumps lie on them.
    const std::vector<double>& edges() const { return edges_; }
    double range() const { return range_; }
    Scales scales() const;
    /// The highest momentum of a mesh that `tabulate` can afford. It is above the horizon.
    double most_momentum() const;

    /// V(p, pp) = 2/pi int dr r^2 j_l(p r) V(r) j_l(pp r).
    void tabulate(const Device& device, const Layout& layout) const override;
    /// It bounds the oscillations of that integral, and costs about (1/(range horizon))^3 in a phase.
    double horizon() const override;

private:
    void add_panels(double from, double to);

    RadialFunction function_;
    double mass_;
    double highest_;
    double range_ = 1;
    std::vector<double> edges_;
};

}  // namespace undula::scattering
