// Units are MeV with hbar = c = 1, except where a name or a comment says otherwise.
#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace undula::scattering {

inline constexpr double hbar_c = 197.3269804;  // MeV fm
inline constexpr double proton_mass = 938.27208816;
inline constexpr double neutron_mass = 939.56542052;
inline constexpr double millibarn = 10 * hbar_c * hbar_c;  // in one MeV^-2

/// Of an energy in MeV or a momentum in 1/fm that a case gives.
inline constexpr double least_energy = 1e-30;
inline constexpr double max_energy = 1e9;

/// The laboratory energy gives the relative momentum k relativistically; the equation has E = k^2/mass().
struct Kinematics {
    double beam = neutron_mass;
    double target = proton_mass;

    /// Twice the reduced mass.
    double mass() const { return 2 * beam * target / (beam + target); }

    double momentum(double energy) const {
        const double sum = beam + target;
        return target * std::sqrt(energy * (energy + 2 * beam) / (sum * sum + 2 * target * energy));
    }

    std::vector<double> momenta(std::span<const double> energies) const {
        std::vector<double> all(energies.size());
        for (std::size_t n = 0; n < all.size(); ++n) all[n] = momentum(energies[n]);
        return all;
    }

    double energy(double k) const {
        const double kinetic =
            k * k / (std::hypot(k, beam) + beam) + k * k / (std::hypot(k, target) + target);
        return kinetic * (kinetic + 2 * (beam + target)) / (2 * target);
    }
};

}  // namespace undula::scattering
