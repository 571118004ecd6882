#pragma once

#include "fdtd/driver.hpp"
#include "maxwell/scheme.hpp"

namespace undula::maxwell {

class Driver : public fdtd::Driver {
public:
    Driver(const Case& description, const Resources& resources, const Listener& listener = {})
        : fdtd::Driver(discretise(without_fluxes(read_case(description)), resources), description, resources,
                       listener) {}

private:
    /// A `Simulation` has no way to give them, or any spectrum.
    static Problem without_fluxes(Problem problem) {
        problem.fluxes.clear();
        problem.output.frequencies.clear();
        return problem;
    }
};

}  // namespace undula::maxwell
