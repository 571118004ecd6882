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
    std::vector<std::complex<double>> values(driver_->grid().size());
    for (const Slab& slab : slabs(driver_->grid().shape()))
        std::ranges::copy(driver_->read(slab), values.begin() + slab.offset);
    return values;
}

void Simulation::set_psi(std::span<const std::complex<double>> values) {
    const Grid& grid = driver_->grid();
    if (std::ssize(values) != grid.size()) {
        throw InputError(
            fmt::format("psi has {} values, but the grid has {} points", values.size(), grid.size()));
    }
    Extents strides = dense_strides(grid.extents());
    for (Index& stride : strides) stride *= sizeof(values.front());
    const std::shared_ptr<const std::byte> borrowed(std::shared_ptr<void>(), std::as_bytes(values).data());
    driver_->replace({{.kind = 'c'}, grid.extents(), strides, borrowed});
}

}  // namespace undula::gpe
