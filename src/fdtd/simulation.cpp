#include <utility>

#include "fdtd/driver.hpp"
#include "undula/fdtd.hpp"

namespace undula::fdtd {

Simulation::Simulation(Driver&& driver) : driver_(std::make_unique<Driver>(std::move(driver))) {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::dt() const {
    return driver_->dt();
}

std::int64_t Simulation::steps() const {
    return driver_->steps();
}

double Simulation::time() const {
    return driver_->time();
}

void Simulation::advance_to(double t) {
    driver_->advance_to(t);
    driver_->checked_field();
}

std::vector<std::vector<double>> Simulation::coordinates() const {
    return driver_->grid().nodes();
}

std::vector<double> Simulation::values(int component) {
    return driver_->values(component);
}

std::vector<double> Simulation::receivers() {
    return driver_->checked_field().samples();
}

}  // namespace undula::fdtd
