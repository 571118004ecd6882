#include <fmt/core.h>

#include <algorithm>

#include "gpe/driver.hpp"
#include "undula/error.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

Simulation::Simulation(const Case& description, const Resources& resources)
    : driver_(std::make_unique<Driver>(description, resources)) {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::time() const {
    return driver_->time();
}

GroundState Simulation::ground_state() {
    return driver_->ground_state();
}

void Simulation::advance_to(double t) {
    driver_->advance_to(t);
    driver_->check_finite();
}

Observables Simulation::observables() {
    return driver_->observables();
}

std::vector<std::vector<double>> Simulation::coordinates() const {
    return driver_->grid().nodes();
}

std::vector<std::complex<double>> Simulation::psi() {
    std::vector<std::complex<double>> values(product(driver_->extents()));
    const Image image = driver_->psi();
    for (const Slab& slab : slabs({std::ssize(values), 1, 1}))
        std::ranges::copy(io::converted<std::complex<double>>(image(slab)), values.begin() + slab.offset);
    return values;
}

void Simulation::set_psi(std::span<const std::complex<double>> values) {
    const Extents extents = driver_->extents();
    if (std::ssize(values) != product(extents)) {
        throw InputError(fmt::format(
            "psi has {} values, but the grid has {} points{}", values.size(), driver_->grid().size(),
            std::ssize(extents) > driver_->grid().rank ? " for each component" : ""));
    }
    Extents strides = dense_strides(extents);
    for (Index& stride : strides) stride *= sizeof(values.front());
    const std::shared_ptr<const std::byte> borrowed(std::shared_ptr<void>(), std::as_bytes(values).data());
    driver_->replace({{.kind = 'c'}, extents, strides, borrowed});
}

}  // namespace undula::gpe
