// What the tests of the finite-difference solvers share: random cases, and a way to run them.
#pragma once

#include <array>
#include <random>

#include "fdtd/wavefield.hpp"
#include "support.hpp"

namespace undula::test {

/// Cells of 1 from the origin.
Case case_on_cells(const char* solver, const std::vector<int>& points);

/// A random shape with random walls and a length of run, and random things to put into it.
class RandomGrid {
public:
    RandomGrid(int rank, bool layers, int most_planes, std::mt19937& random);

    int between(int least, int most) { return least + static_cast<int>((*random_)() % (most - least + 1)); }
    /// Many lie at walls and corners.
    std::string position();
    /// The place and the signal of a source.
    std::string source();

    std::vector<int> points;
    std::vector<std::string> keys;
    std::string phase = "0.3";  ///< A formula that changes along each axis.

private:
    std::mt19937* random_;
    std::vector<double> lengths_;
};

struct Outcome {
    std::vector<double> u;        ///< One component after another.
    std::vector<double> samples;  ///< Level by level, the last included.
};

/// Runs a case to its end, in stretches of at most `stretch` steps.
Outcome outcome_of(fdtd::Wavefield& field, Index stretch = 1 << 20);

/// Infinite if the sizes differ or a value is no number.
double largest_difference(std::span<const double> a, std::span<const double> b);
double largest_size(std::span<const double> values);

const Numbers& trace(const Result& result, int receiver);
std::complex<double> spectrum(const Result& result, int receiver, int frequency = 0);

}  // namespace undula::test
