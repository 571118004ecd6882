#include "pair/density.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/chebyshev.hpp"
#include "core/dense.hpp"
#include "pair/gas.hpp"
#include "quadrature/gauss.hpp"

namespace undula::pair {
namespace {

constexpr int terms = Profile::terms;
constexpr double least_log = -250;  ///< Products of two densities stay normal numbers.

/// From the cell's lower edge at 0 to its upper one at 1.
double radius_in(int cell, double share) {
    return std::ldexp(1 + (cell % 32 + share) / 32, cell / 32 + Profile::lowest_octave);
}

/// With the ends among them, so that the cells join.
double fitting_node(int j) {
    return -lobatto_node(j, terms);
}

Matrix powers_of_nodes() {
    Matrix powers(terms, terms);
    for (int j = 0; j < terms; ++j) {
        for (int k = 0; k < terms; ++k) powers(j, k) = std::pow(fitting_node(j), k);
    }
    return powers;
}

}  // namespace

Density::Density(double z, const Function& log_density, const Function& roughness)
    : z_(z),
      cells_(terms * Profile::cell_count),
      roughness_(Profile::cell_count),
      beyond_(Profile::cell_count + 1) {
    const Matrix fit = inverse(powers_of_nodes());
    for (int cell = 0; cell < Profile::cell_count; ++cell) {
        double* const c = &cells_[terms * cell];
        const auto sample = [&](int j) {
            return std::max(log_density(radius_in(cell, (1 + fitting_node(j)) / 2)), least_log);
        };
        const double first = sample(0);
        for (int j = 1; j < terms; ++j) {
            const double rise = sample(j) - first;
            for (int k = 0; k < terms; ++k) c[k] += fit(k, j) * rise;
        }
        c[0] += first;
        if (roughness) roughness_[cell] = static_cast<float>(roughness(radius_in(cell, 0.5)));
    }
    measure();
}

void Density::measure() {
    const std::vector<quadrature::Node> rule = quadrature::gauss_legendre(6);
    long double electrons = 0;
    r2_ = reach_ = 0;
    for (int cell = Profile::cell_count - 1; cell >= 0; --cell) {
        for (const auto& [x, weight] : rule) {
            const double r = radius_in(cell, x);
            const double share =
                4 * pi * r * r * (*this)(r)*weight * (radius_in(cell, 1) - radius_in(cell, 0));
            electrons += share;
            r2_ += share * r * r;
        }
        beyond_[cell] = static_cast<double>(electrons);
        if (reach_ == 0 && electrons > 1e-16) reach_ = radius_in(cell, 1);
    }
}

void Density::scale_to(double count) {
    const double shift = std::log(count / electrons());
    for (int cell = 0; cell < Profile::cell_count; ++cell) cells_[terms * cell] += shift;
    measure();
}

double Density::operator()(double r) const {
    return std::exp(Profile{.cells = cells_.data()}.log_density(r));
}

double Density::charge() const {
    return z_ - std::round(electrons());
}

bool Density::is_rough() const {
    return std::ranges::max(roughness_) > 0;
}

double Density::falls_through(double density) const {
    int cell = Profile::cell_of(reach_);
    while (cell >= 0 && (*this)(radius_in(cell, 0)) < density) --cell;
    if (cell < 0) return 0;
    double share = 0;
    for (int halving = 1; halving < 48; ++halving) {
        if (const double further = share + std::ldexp(1, -halving);
            (*this)(radius_in(cell, further)) >= density)
            share = further;
    }
    return radius_in(cell, share);
}

Profiles::Profiles(const Device& device, std::span<const Density> densities)
    : cells_(device, std::ssize(densities) * terms * Profile::cell_count),
      roughness_(device, std::ssize(densities) * Profile::cell_count) {
    for (const Density& density : densities) {
        const Index first = std::ssize(profiles_) * Profile::cell_count;
        cells_.write(terms * first, density.cells_);
        roughness_.write(first, density.roughness_);
        profiles_.push_back({.cells = cells_.data() + terms * first,
                             .roughness = roughness_.data() + first,
                             .z = density.z(),
                             .electrons = std::round(density.electrons()),
                             .reach = density.reach(),
                             .seams = {density.falls_through(std::exp(seam_log(0))),
                                       density.falls_through(std::exp(seam_log(1)))}});
    }
}

}  // namespace undula::pair
