// The nodes of a composite rule, and their division among threads, for host and device.
#pragma once

#include "core/portable.hpp"
#include "quadrature/node.hpp"

namespace undula::quadrature {

/// A node's weight changes when the grid is doubled. From the second time on it only halves, so three
/// weighted sums, by age, serve every finer grid, and no node is evaluated twice.
inline constexpr int ages = 3;

struct Sums {
    double by_age[ages] = {};
    double magnitude = 0;  ///< Of |f|, which rounding errors scale with.

    UNDULA_HD void merge(const Sums& other) {
        for (int age = 0; age < ages; ++age) by_age[age] += other.by_age[age];
        magnitude += other.magnitude;
    }
};

/// Nodes along one axis: `inner` of them within the limits, and after those the two ends, if it has them.
struct Comb {
    double lower = 0;
    double upper = 0;
    double step = 0;
    double first = 0;  ///< Inner node i lies first + stride i steps above the lower limit.
    int stride = 1;
    Index inner = 0;
    int ends = 0;
    /// Or the inner nodes are these, in units of the step, and their weights go on top of the pattern.
    const Node* table = nullptr;
    double pattern[ages][4] = {};  ///< Weights, by the node's number modulo 4. An end has half of the first.

    UNDULA_HD Index size() const { return inner + ends; }
    UNDULA_HD double steps_to(Index i) const {
        return table ? table[i].x : first + static_cast<double>(stride * i);
    }
    UNDULA_HD double x(Index i) const {
        return i < inner ? lower + steps_to(i) * step : (i == inner ? lower : upper);
    }
    UNDULA_HD double periodic_weight(Index i, int age) const {
        return i < inner ? pattern[age][(static_cast<Index>(first) + stride * i) % 4] : pattern[age][0] / 2;
    }
    UNDULA_HD double weight(Index i, int age) const {
        return periodic_weight(i, age) * (table ? table[i].weight : 1);
    }
};

/// The product of combs, cut into strands. A strand keeps its place on all axes but the first, and there
/// takes every `spacing`th inner node, or one end. So its periodic weight is constant, and its inner loop a
/// plain sum. No strand is longer than one before it.
struct Lattice {
    Comb axes[max_dimensions];
    Index spacing = 1;  ///< A multiple of 4, or all the inner nodes.
    Index columns = 1;  ///< The nodes of all axes but the first.

    UNDULA_HD Index nodes() const { return axes[0].size() * columns; }
    UNDULA_HD Index strands() const { return (spacing + axes[0].ends) * columns; }
};

struct Strand {
    double x[max_dimensions];  ///< The first is where `steps` count from.
    double steps = 0;          ///< To its first node.
    Index node = 0;
    int length = 0;
    double weights[ages];

    UNDULA_HD Strand(const Lattice& lattice, int dimensions, Index number) : node(number / lattice.columns) {
        const Comb& along = lattice.axes[0];
        if (node < lattice.spacing) {
            x[0] = along.lower;
            steps = along.steps_to(node);
            length = static_cast<int>(ceil_div(along.inner - node, lattice.spacing));
        } else {
            node += along.inner - lattice.spacing;
            x[0] = along.x(node);
            length = 1;
        }
        for (int age = 0; age < ages; ++age) weights[age] = along.periodic_weight(node, age);
        Index rest = number % lattice.columns;
        for (int axis = dimensions - 1; axis > 0; --axis) {
            const Comb& comb = lattice.axes[axis];
            const Index i = axis == 1 ? rest : rest % comb.size();
            rest /= comb.size();
            x[axis] = comb.x(i);
            for (int age = 0; age < ages; ++age) weights[age] *= comb.weight(i, age);
        }
    }

    UNDULA_HD Sums weigh(double sum, double magnitude) const {
        return {{weights[0] * sum, weights[1] * sum, weights[2] * sum}, absolute(weights[0]) * magnitude};
    }
};

}  // namespace undula::quadrature
