// What a run has found, and how it is reported.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "io/job.hpp"
#include "pair/problem.hpp"

namespace undula::pair {

struct Solved {
    Potential potential;
    double error;
    std::optional<Well> well;
};

struct Solution {
    std::vector<Density> densities;   ///< The atoms', and then the thinned ones of tables.
    std::map<Couple, Solved> curves;  ///< With a <= b.
    /// From the paper's route: the parts at each distance of each pair, and the largest error of each pair.
    std::vector<Parts> uniform_parts;
    std::vector<double> uniform_errors;

    const Solved& of(int a, int b) const { return curves.at({std::min(a, b), std::max(a, b)}); }
};

/// The summary's `atoms` and the table `densities`. Supplied atoms have no solution.
void report_atoms(const Problem& problem, const std::vector<std::optional<HartreeFock>>& solutions,
                  const std::vector<Density>& densities, io::Job& job);
/// The summary's `pairs`, and the tables `curves`, `wells` and `virial`.
void report_pairs(const Problem& problem, const Solution& solution, int threads, io::Job& job);
void report_lammps(const Problem& problem, const Solution& solution, int threads, io::Job& job);
/// Warns of what the model cannot do for these pairs.
void report_limits(const Problem& problem, io::Job& job);

}  // namespace undula::pair
