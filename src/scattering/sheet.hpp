// How the matrices of the Lippmann-Schwinger equation lie in a device's memory.
#pragma once

#include "scattering/channel.hpp"
#include "scattering/samples.hpp"

namespace undula::scattering {

/// One energy of one channel.
struct Shell {
    double momentum;
    double energy;
    double weight;      ///< Of the on-shell point in the principal value; 0 below threshold.
    double rho;         ///< pi M k/2; 0 below threshold.
    Index propagators;  ///< Where 1/(E - p^2/M) begins, for each node.
    Index slot;         ///< The place of its result.
};

/// The potential of one channel on one mesh. With s = p sqrt(weight) at the nodes, each of its planes is
///
///     s V(p, p) s    s V(p, k1)    s V(p, k2)    ...
///                    V(k1, k1)     V(k2, k2)     ...
///
/// where every element is a block of `waves` by `waves`. The first plane is the part that is the same for all
/// samples; the others are the operators whose weights vary.
struct Sheet {
    static constexpr int max_terms = 9;

    Channel channel;
    int order = 0;  ///< Nodes times waves.
    int energies = 0;
    int terms = 0;
    int term[max_terms] = {};
    Index first = 0;
    Index first_shell = 0;

    UNDULA_HD Index width() const { return order + channel.waves() * energies; }
    UNDULA_HD Index plane_size() const { return (order + channel.waves()) * width(); }
    UNDULA_HD Index at(int row, Index column) const { return first + row * width() + column; }
};

/// All the sheets of one mesh. Its points are the nodes, and then the on-shell momenta.
struct Layout {
    const Sheet* sheets;
    int sheet_count;
    int nodes;
    int points;
    double mass;
    const double* momenta;  ///< Of the points.
    const double* scales;   ///< s at the nodes, and 1 on shell.
    const int* places;      ///< [sheet][point]: its block column, or -1 if the sheet lacks it.
    const Shell* shells;
    const double* propagators;
    double* elements;

    struct Pair {
        int i;
        int j;
    };

    UNDULA_HD Index pair_count() const { return Index{points} * (nodes + 1); }
    /// The pairs of points that the sheets hold. Those with i > j are there by symmetry, and may be skipped.
    UNDULA_HD Pair pair(Index item) const {
        const auto j = static_cast<int>(item / (nodes + 1));
        const auto i = static_cast<int>(item % (nodes + 1));
        return {i == nodes && j >= nodes ? j : i, j};
    }

    UNDULA_HD bool holds(int sheet, const Pair& pair) const {
        return places[Index{sheet} * points + pair.j] >= 0;
    }

    /// Stores V_ab(p_i, p_j).
    UNDULA_HD void put(int sheet, int plane, const Pair& pair, int a, int b, double value) const {
        const Sheet& to = sheets[sheet];
        const int row = (pair.i < nodes ? pair.i : nodes) * to.channel.waves() + a;
        const int column = places[Index{sheet} * points + pair.j] * to.channel.waves() + b;
        double* const start = elements + plane * to.plane_size();
        start[to.at(row, column)] = scales[pair.i] * value * scales[pair.j];
        if (pair.j < nodes) start[to.at(column, row)] = start[to.at(row, column)];
    }
};

}  // namespace undula::scattering
