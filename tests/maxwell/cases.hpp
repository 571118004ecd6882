// Cases of Maxwell's equations for the tests.
#pragma once

#include "fdtd/cases.hpp"
#include "maxwell/dynamics.hpp"

namespace undula::test {

/// Cells of 1 from the origin.
Case maxwell_case(const std::vector<int>& points, const std::vector<std::string>& assignments);

struct MaxwellFamily {
    int rank = 1;
    bool matter = false;  ///< Whether epsilon, mu and the conductivity vary, and there are two poles.
    bool layers = false;
    Precision precision = Precision::f64;
};

/// Filled fields with random shape, walls, sources and receivers.
Case random_case(const MaxwellFamily& family, int most_planes, std::mt19937& random);

}  // namespace undula::test
