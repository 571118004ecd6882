#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/chebyshev.hpp"

namespace undula::pair {

/// In hartree, or hartree per bohr.
struct Parts {
    double coulomb = 0;
    double kinetic = 0;
    double exchange = 0;
    double correlation = 0;

    double total() const { return coulomb + kinetic + exchange + correlation; }
};

/// The unscaled parts of one pair's potential at every distance, as Chebyshev series for R times each.
class Curve {
public:
    static constexpr int nodes = 16;
    using Series = std::array<double, nodes + 3>;

    /// The series through the `Slopes` at the nodes of a stretch of distances.
    struct Panel {
        double from = 0;
        double to = 0;
        Series kinetic{}, exchange{}, correlation{}, overlap{}, nuclear{};
    };

    /// Integrates the slopes inwards, from where they have died away. `panels` are in order, from 0 on.
    /// The arguments that follow are the products of the nuclear charges and of the net charges.
    Curve(const std::vector<Panel>& panels, double nuclei, double charges);
    /// As numbers that can go to another rank. `unpack` takes them from the front of `numbers`.
    void pack(std::vector<double>& numbers) const;
    static Curve unpack(std::span<const double>& numbers);

    Tangent<Parts> at(double distance) const;
    /// Those of the panels. Beyond the last, only the net charges are felt.
    const std::vector<double>& edges() const { return edges_; }
    double charges() const { return charges_; }
    /// At R = 0, R U must be the product of the nuclear charges, all of it from Coulomb's law. This is the
    /// largest miss, which tests every step from the densities on.
    double sum_rule_miss() const;

private:
    Curve() = default;

    std::vector<double> edges_;
    std::vector<std::array<Series, 4>> series_;
    std::array<double, 4> misses_{};
    double charges_ = 0;
};

}  // namespace undula::pair
