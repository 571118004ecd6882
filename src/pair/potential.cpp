#include "pair/potential.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/units.hpp"
#include "quadrature/gauss.hpp"

namespace undula::pair {
namespace {

/// Where a rising function passes 0.
template <class Function>
double bisect(const Function& f, double low, double high) {
    for (int pass = 0; pass < 50; ++pass) (f((low + high) / 2) < 0 ? low : high) = (low + high) / 2;
    return (low + high) / 2;
}

/// 1 - exp(-x) (1 + x + ... + x^n/n!), and its slope. For small x, the rest of the series loses no digits.
Tangent<double> damping(int n, double x) {
    double term = std::exp(-x);
    double head = term;
    for (int k = 1; k <= n; ++k) head += term *= x / k;
    if (x > n) return {1 - head, term};
    Tangent<double> result{0, term};
    for (int k = n + 1; term > 1e-17 * result.value; ++k) result.value += term *= x / k;
    return result;
}

}  // namespace

Tangent<double> Dispersion::at(double distance) const {
    Tangent<double> sum{};
    for (int n = 6; const double coefficient : c) {
        const auto [value, slope] = damping(n, b * distance);
        const double bare = -coefficient * std::pow(distance, -n);
        sum = {sum.value + bare * value, sum.slope + bare * (b * slope - n * value / distance)};
        n += 2;
    }
    return sum;
}

Tangent<Parts> Model::apply(const Tangent<Parts>& bare, double distance) const {
    const auto scaled = [&](const Parts& parts, double tail) {
        return Parts{parts.coulomb, scale.kinetic * parts.kinetic, scale.exchange * parts.exchange,
                     dispersion ? tail : scale.correlation * parts.correlation};
    };
    const Tangent<double> tail = dispersion ? dispersion->at(distance) : Tangent<double>{};
    return {scaled(bare.value, tail.value), scaled(bare.slope, tail.slope)};
}

double rae_factor(double electrons) {
    const double delta = bisect(
        [&](double d) { return d * d * d * (1 - 9 * d / 8 + d * d * d / 4) - 1 / (4 * electrons); }, 0, 1);
    return 1 - 8 * delta / 3 + 2 * delta * delta - std::pow(delta, 4) / 3;
}

double zbl(double z_a, double z_b, double distance) {
    const double x = distance * (std::pow(z_a, 0.23) + std::pow(z_b, 0.23)) * units::bohr / 0.046850;
    return z_a * z_b / distance *
           (0.18175 * std::exp(-3.19980 * x) + 0.50986 * std::exp(-0.94229 * x) +
            0.28022 * std::exp(-0.40290 * x) + 0.02817 * std::exp(-0.20162 * x));
}

double Well::morse(double distance) const {
    const double rise = std::exp(alpha * (r0 - distance));
    return depth * rise * (rise - 2);
}

double Well::lennard_jones(double distance) const {
    const double cube = r0 * r0 * r0 / (distance * distance * distance);
    return depth * cube * cube * (cube * cube - 2);
}

Tangent<double> Potential::operator()(double distance) const {
    const auto [value, slope] = parts(distance);
    return {value.total(), slope.total()};
}

std::optional<Well> Potential::well() const {
    const auto slope = [&](double distance) { return (*this)(distance).slope; };
    Well deepest{.depth = 1e-13};  // less may be rounding
    double near = 0.01;
    for (bool was_falling = true; near < 4 * curve_.edges().back();) {
        const double far = 1.03 * near;
        const bool is_falling = slope(far) < 0;
        if (was_falling && !is_falling) {
            const double r0 = bisect(slope, near, far);
            if (const double depth = -(*this)(r0).value; depth > deepest.depth)
                deepest = {.r0 = r0, .depth = depth};
        }
        near = far;
        was_falling = is_falling;
    }
    if (deepest.r0 == 0) return {};
    const double h = 2e-4 * deepest.r0;
    deepest.alpha = std::sqrt((slope(deepest.r0 + h) - slope(deepest.r0 - h)) / (4 * h * deepest.depth));
    return deepest;
}

/// Panels are narrow beside the wall and, however cold it is, beside the peak at the well. The last reaches
/// to infinity in 1/R.
double Potential::second_virial(double kelvin, const std::optional<Well>& well) const {
    static const std::vector<quadrature::Node> rule = quadrature::gauss_legendre(12);
    const double beta = units::hartree / (units::kelvin * kelvin);
    const auto mayer = [&](double distance) {
        return std::expm1(-beta * (*this)(distance).value) * distance * distance;
    };
    const double peak = well ? 2 / (well->alpha * std::sqrt(beta * well->depth)) : HUGE_VAL;
    double sum = 0;
    double from = 0;
    while (from < 2 * curve_.edges().back()) {
        const double width = std::min(
            0.01 + 0.04 * from, well ? std::max({peak, std::abs(from - well->r0) / 4, 1e-4}) : HUGE_VAL);
        for (const auto& [x, weight] : rule) sum += width * weight * mayer(from + width * x);
        from += width;
    }
    for (const auto& [x, weight] : rule) sum += weight * from / (x * x) * mayer(from / x);
    return -2 * pi * units::avogadro * std::pow(1e-7 * units::bohr, 3) * sum;
}

}  // namespace undula::pair
