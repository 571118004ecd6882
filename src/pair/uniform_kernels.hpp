// The two double integrals as Sokurov writes them, as bodies for `reduce` over the nodes of a uniform rule.
#pragma once

#include "device/for_each.hpp"
#include "pair/gas.hpp"
#include "pair/profile.hpp"
#include "quadrature/comb.hpp"

namespace undula::pair {

/// Some rows of a grid. The totals are the `quadrature::Sums` of each part in turn.
template <int PartCount>
struct UniformRows {
    static constexpr int numbers = quadrature::ages + 1;
    using Result = Totals<PartCount * numbers>;

    Profile a;
    Profile b;
    double distance;
    Correlation form;
    quadrature::Comb outer;
    quadrature::Comb inner;
    Index first_row;

    UNDULA_HD double outer_x(const Point& point) const { return outer.x(first_row + point.index[1]); }
    UNDULA_HD double inner_x(const Point& point) const { return inner.x(point.index[2]); }

    UNDULA_HD void add(const Point& point, const double (&values)[PartCount], Result& totals) const {
        for (int age = 0; age < quadrature::ages; ++age) {
            const double weight =
                outer.weight(first_row + point.index[1], age) * inner.weight(point.index[2], age);
            for (int part = 0; part < PartCount; ++part) {
                totals.add(part * numbers + age, weight * values[part]);
                if (age == 0) totals.add(part * numbers + quadrature::ages, fabs(weight * values[part]));
            }
        }
    }
};

/// Over the radii of two shells of charge. Ions add the terms in their net charges.
struct CoulombRows : UniformRows<1> {
    UNDULA_HD void operator()(const Point& point, Result& totals) const {
        const double r1 = outer_x(point);
        const double r2 = inner_x(point);
        double shells = 1 / fmax(distance, fmax(r1, r2));
        if (r2 > fabs(distance - r1) && r2 < distance + r1)
            shells = (2 * distance * (r1 + r2) - distance * distance - (r1 - r2) * (r1 - r2)) /
                     (4 * distance * r1 * r2);
        const double beyond_a = 1 / distance - 1 / fmax(distance, r1);
        const double beyond_b = 1 / distance - 1 / fmax(distance, r2);
        const double kernel =
            shells - 1 / distance + b.z / b.electrons * beyond_a + a.z / a.electrons * beyond_b;
        add(point,
            {16 * pi * pi * r1 * r1 * r2 * r2 * lane_exp(a.log_density(r1) + b.log_density(r2)) * kernel},
            totals);
    }
};

/// Over the prolate coordinates mu and lambda.
struct GasRows : UniformRows<3> {
    UNDULA_HD void operator()(const Point& point, Result& totals) const {
        const double r_a = distance / 2 * (inner_x(point) + outer_x(point));
        const double r_b = distance / 2 * (inner_x(point) - outer_x(point));
        const auto [kinetic, exchange, correlation] =
            excess_of(Gas(a.log_density(r_a)), Gas(b.log_density(r_b)), form);
        const double volume = pi * distance * r_a * r_b;
        add(point, {volume * kinetic, volume * exchange, volume * correlation}, totals);
    }
};

}  // namespace undula::pair
