#pragma once

#include <vector>

#include "undula/case.hpp"
#include "undula/export.hpp"
#include "undula/fdtd.hpp"
#include "undula/resources.hpp"

namespace undula::wave {

/// A scalar wave that can be advanced and inspected.
class UNDULA_API Simulation : public fdtd::Simulation {
public:
    /// Checks the case, takes its memory and sets up the state at t = 0.
    explicit Simulation(const Case& description, const Resources& resources = {});

    /// A copy of the field, indexed [x, y, z] with the last axis fastest.
    std::vector<double> u();
};

}  // namespace undula::wave
