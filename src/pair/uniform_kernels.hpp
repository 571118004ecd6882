// The two double integrals as Sokurov writes them, and their sums over the nodes of a uniform rule.
#pragma once

#include "device/for_each.hpp"
#include "pair/gas.hpp"
#include "pair/profile.hpp"
#include "quadrature/comb.hpp"

namespace undula::pair {

struct Dimer {
    Profile a;
    Profile b;
    double distance;
    Correlation form;
};

/// Over the radii of two shells of charge. Ions add the terms in their net charges.
struct CoulombIntegrand : Dimer {
    static constexpr int parts = 1;

    template <class V>
    UNDULA_HD void at(const V& r1, double r2, V (&values)[parts]) const {
        const double beyond_b = r2 > distance ? 1 / distance - 1 / r2 : 0;
        const V beyond_a = r1 > distance ? 1 / distance - 1 / r1 : V{};
        const V apart = beyond_a > beyond_b ? beyond_a : beyond_b + V{};
        const V gap = r1 + r2 - distance;
        const V crossing = (r1 - r2) * (r1 - r2) < distance * distance ? gap : V{};
        const V shells = crossing > 0 ? gap * gap / (4 * distance * r1 * r2) : apart;
        values[0] = 16 * pi * pi * r1 * r1 * r2 * r2 * lane_exp(a.log_densities(r1) + b.log_density(r2)) *
                    (b.z / b.electrons * beyond_a + a.z / a.electrons * beyond_b - shells);
    }
};

/// Over the prolate coordinates lambda and mu.
struct GasIntegrand : Dimer {
    static constexpr int parts = 3;

    template <class V>
    UNDULA_HD void at(const V& lambda, double mu, V (&values)[parts]) const {
        const V r_a = distance / 2 * (lambda + mu);
        const V r_b = distance / 2 * (lambda - mu);
        const Excess<V> excess = excess_of(Gas<V>(a.log_densities(r_a)), Gas<V>(b.log_densities(r_b)), form);
        const V volume = pi * distance * r_a * r_b;
        values[0] = volume * excess.kinetic;
        values[1] = volume * excess.exchange;
        values[2] = volume * excess.correlation;
    }
};

/// A body for `for_each_item_in_vectors`: the sums of each part over one strand, with a node in each lane.
template <class Integrand>
struct SumStrands {
    static constexpr int parts = Integrand::parts;

    Integrand integrand;
    quadrature::Lattice lattice;
    Index first;
    quadrature::Sums* sums;

    UNDULA_HD void operator()(const Point& item) const { run<double>(item.offset); }

    template <class V>
    UNDULA_HD void run(Index item) const {
        const quadrature::Strand strand(lattice, 2, first + item);
        const quadrature::Comb& along = lattice.axes[0];
        const auto leap = static_cast<double>(along.stride * lattice.spacing);
        constexpr double lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
        V totals[parts] = {};
        V magnitudes[parts] = {};
        for (int done = 0; done < strand.length; done += Lanes<V>::count) {
            const V n = load_lanes<V>(lane_numbers) + static_cast<double>(done);
            V values[parts];
            integrand.at(strand.x[0] + (strand.steps + n * leap) * along.step, strand.x[1], values);
            for (int part = 0; part < parts; ++part) {
                const V value = n < static_cast<double>(strand.length) ? values[part] : V{};
                totals[part] += value;
                magnitudes[part] += value < 0 ? -value : value;
            }
        }
        for (int part = 0; part < parts; ++part)
            sums[item * parts + part] =
                strand.weigh(sum_of_lanes(totals[part]), sum_of_lanes(magnitudes[part]));
    }
};

}  // namespace undula::pair
