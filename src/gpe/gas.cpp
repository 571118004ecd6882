#include "gpe/gas.hpp"

#include <cmath>

#include "core/portable.hpp"

namespace undula::gpe {
namespace {

// CODATA's of 2018, in SI units.
constexpr double hbar = 6.62607015e-34 / (2 * pi);
constexpr double dalton = 1.66053906660e-27;
constexpr double bohr_magneton = 9.2740100783e-24;
constexpr double magnetic_constant = 1.25663706212e-6;

constexpr double micrometre = 1e-6;
constexpr double millisecond = 1e-3;

}  // namespace

double Species::kinetic() const {
    return hbar / (2 * mass * dalton) * millisecond / (micrometre * micrometre);
}

double Species::dipolar_length() const {
    return magnetic_constant * std::pow(moment * bohr_magneton / hbar, 2) * mass * dalton / (12 * pi) /
           micrometre;
}

/// The integral of (low + rise u^2)^(5/2) where that is real, in closed form.
double exact_fluctuations(double a, double dipolar_length) {
    const double low = a - dipolar_length;
    const double rise = 3 * dipolar_length;
    const double high = low + rise;
    if (high <= 0) return 0;
    if (rise == 0) return std::pow(a, 2.5);
    const double ratio = std::sqrt(rise / std::abs(low));
    const double angle = low == 0 ? 0 : (low > 0 ? std::asinh(ratio) : std::acosh(ratio));
    return std::sqrt(high) * (8 * high * high + 10 * low * high + 15 * low * low) / 48 +
           5 * std::pow(low, 3) * angle / (16 * std::sqrt(rise));
}

double quadratic_fluctuations(double a, double dipolar_length) {
    return a > 0 ? std::sqrt(a) * (a * a + 1.5 * dipolar_length * dipolar_length) : 0;
}

}  // namespace undula::gpe
