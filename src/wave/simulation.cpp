#include "undula/wave.hpp"
#include "wave/driver.hpp"

namespace undula::wave {

Simulation::Simulation(const Case& description, const Resources& resources)
    : fdtd::Simulation(Driver(description, resources)) {}

std::vector<double> Simulation::u() {
    return values(0);
}

}  // namespace undula::wave
