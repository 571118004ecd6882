#include <fmt/core.h>

#include <algorithm>

#include "core/cadence.hpp"
#include "undula/error.hpp"
#include "undula/wave.hpp"
#include "wave/wavefield.hpp"

namespace undula::wave {

Simulation::Simulation(const Case& description, const Resources& resources) {
    Scheme scheme = discretise(read_case(description), resources);
    const Placement placement = place(resources, demand_of(scheme, resources));
    if (!placement.shortage.empty()) throw InputError(placement.shortage);
    field_ = make_wavefield(std::move(scheme), placement.device);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::dt() const {
    return field_->scheme().dt;
}

std::int64_t Simulation::steps() const {
    return field_->level();
}

double Simulation::time() const {
    return static_cast<double>(steps()) * dt();
}

void Simulation::advance_to(double t) {
    if (!(t > time() - dt() && t / dt() <= max_steps)) {
        throw InputError(
            fmt::format("cannot advance from t = {:g} to {:g}; time goes forwards, for at most {:g} steps",
                        time(), t, max_steps));
    }
    const Index last = steps_to_cover(t, dt());
    while (steps() < last) field_->advance(std::min<Index>(last - steps(), field_->plan().batch));
    field_->largest();
}

std::vector<std::vector<double>> Simulation::coordinates() const {
    return field_->scheme().problem.grid.nodes();
}

std::vector<double> Simulation::u() {
    const Grid& grid = field_->scheme().problem.grid;
    std::vector<double> values(grid.size());
    for (const Slab& slab : slabs(grid.shape()))
        field_->read(slab, std::span(values).subspan(slab.offset, slab.size()));
    return values;
}

std::vector<double> Simulation::receivers() {
    return field_->samples();
}

}  // namespace undula::wave
