// A pair case, checked.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/keys.hpp"
#include "pair/hartree_fock.hpp"
#include "pair/lammps.hpp"
#include "pair/tabulate.hpp"
#include "undula/integrate.hpp"

namespace undula::pair {

struct Atom {
    std::string name;
    Species species;
    Term term = Term::hund;
    std::optional<Density> supplied;
    std::optional<Density> thinned;  ///< Of a table.
};

struct Problem {
    std::vector<Atom> atoms;  ///< In the order in which the case first names them.
    std::vector<Couple> pairs;
    std::vector<double> distances;
    Model model;
    bool suits_one_pair = false;  ///< Whether the model has dispersion or Rae's factor.
    double tolerance = 1e-10;
    std::optional<IntegrateOptions> uniform;  ///< For the paper's route.
    std::vector<double> temperatures;
    std::optional<LammpsTable> lammps;
    std::vector<std::filesystem::path> inputs;
    std::vector<std::string> warnings;

    /// Such as "Na+/Cl-".
    std::string name_of(const Couple& couple) const;
};

std::span<const io::Key> keys();

/// Throws InputError.
Problem read_case(const Case& description);

}  // namespace undula::pair
