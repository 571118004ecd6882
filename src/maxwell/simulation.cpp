#include "maxwell/driver.hpp"
#include "undula/maxwell.hpp"

namespace undula::maxwell {

Simulation::Simulation(const Case& description, const Resources& resources)
    : fdtd::Simulation(Driver(description, resources)) {}

std::vector<double> Simulation::field(Component component) {
    return values(static_cast<int>(component));
}

}  // namespace undula::maxwell
