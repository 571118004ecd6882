#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "undula/error.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

Simulation::Simulation(const Case& description, const Resources& resources) {
    const Problem problem = read_case(description);
    const Placement placement = place(resources, demand_of(problem, resources));
    if (!placement.shortage.empty()) throw InputError(placement.shortage);
    condensate_ = make_condensate(problem, placement.device, resources.precision);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::time() const {
    return condensate_->time();
}

void Simulation::advance_to(double t) {
    condensate_->advance_to(t);
    condensate_->check_finite();
}

Observables Simulation::observables() {
    return condensate_->measure().observables;
}

std::vector<std::vector<double>> Simulation::coordinates() const {
    return condensate_->problem().grid.nodes();
}

std::vector<std::complex<double>> Simulation::psi() {
    const Grid& grid = condensate_->problem().grid;
    std::vector<std::complex<double>> values(grid.size());
    for (const Slab& slab : slabs(grid.shape()))
        std::ranges::copy(condensate_->read(slab), values.begin() + slab.offset);
    return values;
}

void Simulation::set_psi(std::span<const std::complex<double>> values) {
    const Grid& grid = condensate_->problem().grid;
    if (std::ssize(values) != grid.size()) {
        throw InputError(
            fmt::format("psi has {} values, but the grid has {} points", values.size(), grid.size()));
    }
    const auto bad = std::ranges::find_if(values, [](auto v) { return !std::isfinite(v.real() + v.imag()); });
    if (bad != values.end()) {
        throw InputError(fmt::format("psi is not finite at {}", grid.describe_point(bad - values.begin())));
    }
    if (std::ranges::all_of(values, [](auto v) { return v == 0.0; }))
        throw InputError("psi is zero everywhere");
    condensate_->replace(values);
}

}  // namespace undula::gpe
