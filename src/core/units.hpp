// Units that a case's numbers may carry. The values are CODATA's of 2018.
#pragma once

#include <array>

namespace undula {

struct Unit {
    const char* name;
    double size;
};

namespace units {

// Lengths, in nm.
inline constexpr double bohr = 0.0529177210903;
inline constexpr double angstrom = 0.1;
inline constexpr auto of_length = std::to_array<Unit>({{"bohr", bohr},
                                                       {"Bohr", bohr},
                                                       {"a0", bohr},
                                                       {"nm", 1},
                                                       {"pm", 1e-3},
                                                       {"angstrom", angstrom},
                                                       {"Angstrom", angstrom},
                                                       {"A", angstrom},
                                                       {"\u00c5", angstrom}});

// Energies, in eV.
inline constexpr double hartree = 27.211386245988;
inline constexpr double kelvin = hartree / 315775.02480407;
inline constexpr double kcal_per_mol = hartree / 627.5094740631;
inline constexpr auto of_energy =
    std::to_array<Unit>({{"Ha", hartree}, {"eV", 1}, {"meV", 1e-3}, {"K", kelvin}});

inline constexpr double avogadro = 6.02214076e23;

}  // namespace units
}  // namespace undula
