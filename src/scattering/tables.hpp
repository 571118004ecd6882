#pragma once

#include <span>
#include <vector>

#include "core/dense.hpp"
#include "device/buffer.hpp"
#include "scattering/potential.hpp"

namespace undula::scattering {

/// The energies at which a channel is wanted.
struct Request {
    struct Entry {
        int momentum;  ///< Its place in the list of momenta.
        Index slot;
    };

    Channel channel;
    std::vector<Entry> entries;
};

/// The equations to be set up. A negative momentum -kappa stands for the energy -kappa^2/mass.
struct Equations {
    double mass = 0;
    std::vector<double> momenta;
    std::vector<Request> requests;
    Index slots = 0;

    /// Every channel at every momentum, in the slots [channel][momentum].
    static Equations product(double mass, const std::vector<Channel>& channels, std::vector<double> momenta);

    /// Adds one, and returns its slot.
    Index add(const Channel& channel, int momentum);
};

/// A potential on one mesh, in a device's memory: one sheet for each request.
class Tables {
public:
    /// Nodes above `horizon` count only in the on-shell weight.
    Tables(const Device& device, const Potential& potential, const Mesh& mesh, const Equations& equations,
           double horizon);

    const Layout& layout() const { return layout_; }
    const std::vector<Sheet>& sheets() const { return sheets_; }
    /// p^2/M + s V s, from the first plane of each sheet.
    std::vector<Matrix> hamiltonians() const;

private:
    struct Draft;
    Tables(const Device& device, const Potential& potential, const Draft& draft);

    std::vector<Sheet> sheets_;
    Buffer<Sheet> device_sheets_;
    Buffer<double> momenta_;
    Buffer<Shell> shells_;
    Buffer<double> propagators_;
    Buffer<double> elements_;
    Layout layout_{};
};

}  // namespace undula::scattering
