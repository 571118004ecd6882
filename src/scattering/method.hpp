#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "scattering/jost.hpp"
#include "scattering/potential.hpp"

namespace undula::scattering {

/// The deepest state of a channel.
struct Bound {
    double binding = 0;
    std::optional<double> d_state;  ///< The share of the upper wave, in per cent.
};

/// A way to solve some channels of one potential, at one resolution.
class Method {
public:
    virtual ~Method() = default;

    /// [phase][momentum] in degrees on Levinson's branch, with the phases of each channel in turn.
    virtual std::vector<double> phases(std::span<const double> momenta, Convention convention) const = 0;
    /// By channel.
    virtual std::vector<std::optional<Bound>> bound_states() const = 0;
    /// For `effective_range`.
    virtual double threshold_momentum() const = 0;
};

/// Called now and then during long work, which it may end by throwing.
using Poll = std::function<void()>;

struct MeshMethodOptions {
    std::shared_ptr<const Potential> potential;
    MeshRule rule;
    double mass = 0;
    std::vector<Channel> channels;
    Poll poll;
    double threshold = 0;
    bool by_lu = false;
    bool keeps_all_nodes = false;  ///< Even those beyond the potential's horizon.
};

/// The Lippmann-Schwinger equation on a mesh.
std::unique_ptr<Method> mesh_method(const Device& device, MeshMethodOptions options);

}  // namespace undula::scattering
