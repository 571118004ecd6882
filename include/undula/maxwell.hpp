#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "undula/case.hpp"
#include "undula/export.hpp"
#include "undula/resources.hpp"

namespace undula::maxwell {

class Driver;

enum class Component : std::uint8_t { ex, ey, ez, hx, hy, hz };

/// An electromagnetic field that can be advanced and inspected. However it is advanced, the same step has the
/// same bits.
class UNDULA_API Simulation {
public:
    /// Checks the case, takes its memory and sets up the state at t = 0.
    explicit Simulation(const Case& description, const Resources& resources = {});
    Simulation(Simulation&&) noexcept;
    Simulation& operator=(Simulation&&) noexcept;
    ~Simulation();

    double dt() const;
    std::int64_t steps() const;
    double time() const;
    /// Takes whole steps until the time is at least `t`, which may be past the end that the case gives.
    void advance_to(double t);

    /// The nodes of each axis.
    std::vector<std::vector<double>> coordinates() const;
    /// A copy of a component, indexed [x, y, z] with the last axis fastest. E lies half a cell above its node
    /// along its own axis; H does so along the other two, and is half a step earlier.
    std::vector<double> field(Component component);
    /// The field at each of the case's receivers.
    std::vector<double> receivers();

private:
    std::unique_ptr<Driver> driver_;
};

}  // namespace undula::maxwell
