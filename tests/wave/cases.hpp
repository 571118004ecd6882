// Wave cases for the tests, and ways to run them.
#pragma once

#include "fdtd/cases.hpp"
#include "wave/dynamics.hpp"

namespace undula::test {

/// Cells of 1 from the origin, and a speed of 1.
Case wave_case(const std::vector<int>& points, const std::vector<std::string>& assignments);

struct Family {
    int rank = 1;
    int order = 2;
    bool variable = false;
    bool layers = false;
    Precision precision = Precision::f64;
};

/// A filled field with random shape, walls, sources and receivers. Many of them lie at walls and corners.
Case random_case(const Family& family, int most_planes, std::mt19937& random);

/// One that can be changed to passes of several steps, whatever the planner thinks of those.
wave::Plan plan_with_bricks(const wave::Scheme& scheme, const Device& device);
wave::Scheme scheme_of(const Case& description, Precision precision = Precision::f64);

}  // namespace undula::test
