#pragma once

#include <cstdint>
#include <vector>

#include "undula/case.hpp"
#include "undula/export.hpp"
#include "undula/fdtd.hpp"
#include "undula/resources.hpp"

namespace undula::maxwell {

enum class Component : std::uint8_t { ex, ey, ez, hx, hy, hz };

/// An electromagnetic field that can be advanced and inspected.
class UNDULA_API Simulation : public fdtd::Simulation {
public:
    /// Checks the case, takes its memory and sets up the state at t = 0.
    explicit Simulation(const Case& description, const Resources& resources = {});

    /// A copy of a component, indexed [x, y, z] with the last axis fastest. E lies half a cell above its node
    /// along its own axis; H does so along the other two, and is half a step earlier.
    std::vector<double> field(Component component);
};

}  // namespace undula::maxwell
