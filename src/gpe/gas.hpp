// The physics behind laboratory units, which to the solver are um and ms, with hbar = 1.
#pragma once

#include <array>

namespace undula::gpe {

struct Species {
    const char* name;
    double mass;    ///< In daltons.
    double moment;  ///< In Bohr magnetons.

    /// hbar/(2 m).
    double kinetic() const;
    /// mu_0 moment^2 m/(12 pi hbar^2).
    double dipolar_length() const;
};

// The masses are NIST's, from the atomic mass evaluation of Wang and others (2012). The moments are g J of
// the ground states in NIST's tables of energy levels (Martin, Zalubas and Hagan, 1978; Sugar and Corliss,
// 1985), rounded as is usual in the field. Those of the alkali metals are left out, as is usual too.
inline constexpr auto species = std::to_array<Species>({
    {"Li7", 7.0160034366, 0},
    {"Na23", 22.9897692820, 0},
    {"K39", 38.9637064864, 0},
    {"Rb87", 86.9091805310, 0},
    {"Cs133", 132.9054519610, 0},
    {"Cr52", 51.94050623, 6},
    {"Er166", 165.9302995, 6.9828},
    {"Er168", 167.9323767, 6.9828},
    {"Dy162", 161.9268056, 9.93},
    {"Dy164", 163.9291819, 9.93},
});

/// a^(5/2) Q5(dipolar_length/a), with Lima and Pelster's Q5(e), the real part of the integral of
/// (1 - e + 3 e u^2)^(5/2) over u from 0 to 1. It holds for a scattering length a of either sign.
double exact_fluctuations(double a, double dipolar_length);
/// The same with Q5(e) = 1 + 3 e^2/2, and 0 for a negative a.
double quadratic_fluctuations(double a, double dipolar_length);

}  // namespace undula::gpe
