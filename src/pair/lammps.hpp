// Tables for LAMMPS's `pair_style table`.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/setting.hpp"
#include "pair/potential.hpp"

namespace undula::pair {

/// Lengths are in angstrom.
struct LammpsTable {
    static constexpr const char* file_name = "pair.table";

    bool real_units = false;  ///< kcal/mol, where metal units have eV.
    double from = 0.5;
    double to = 12;
    Index points = 2000;
    bool by_square = false;
    std::optional<std::pair<double, double>> switching;
    bool without_charges = false;  ///< Whether q_a q_b/R is left to a long-range solver.

    static LammpsTable read(const io::Setting& section);

    /// The energy and its slope as they are written.
    Tangent<double> at(const Potential& potential, double r) const;
    /// LAMMPS tabulates again, evenly in r², on this many points.
    Index points_in_lammps() const;
    /// The largest distance at which the splines on either grid miss the energy by 0.1 %, or 0.
    double poorly_splined_up_to(const Potential& potential) const;
};

/// An atom type, from 1 on.
struct LammpsType {
    std::string name;
    double charge = 0;
};

/// The input lines that read the table accurately.
std::vector<std::string> lammps_commands(const LammpsTable& table, std::span<const LammpsType> types);

/// The file, with a section for every pair of types.
std::string lammps_text(const LammpsTable& table, std::span<const LammpsType> types,
                        const std::function<const Potential&(int, int)>& potential_of, int threads);

}  // namespace undula::pair
