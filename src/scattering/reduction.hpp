// The Lippmann-Schwinger equation for many energies at once, in real arithmetic.
//
// H = p^2/M + s V s is symmetric and does not depend on the energy. With the border u = s V(p, k), the
// on-shell solution follows from det(E - H) and V(k, k) + u^T (E - H)^-1 u. Householder reflections make H
// tridiagonal and carry the borders along; each energy then costs one pass down the diagonal.
#pragma once

#include "scattering/jost.hpp"
#include "scattering/sheet.hpp"

namespace undula::scattering {

/// Some of the energies of one sheet.
struct Task {
    int sheet;
    int first;
    int count;
};

/// Every task for every sample. The tasks' channels have the same number of waves.
template <class T>
struct Batch {
    Layout layout;
    const Task* tasks;
    Samples<T> samples;
    bool regulates;
    T* results;  ///< [slot][part of a Jost][sample]
    Index stride;
};

/// The matrix [H u1 u2 ...] of one task and one sample, or one sample in each lane.
template <int Waves, class V, class T>
struct Bordered {
    const Batch<T>& batch;
    const Task task;
    const Sheet& sheet;
    const Index sample;

    UNDULA_HD Bordered(const Batch<T>& whole, Index number, Index first_sample)
        : batch(whole),
          task(whole.tasks[number]),
          sheet(whole.layout.sheets[task.sheet]),
          sample(first_sample) {}

    UNDULA_HD int columns() const { return sheet.order + Waves * task.count; }
    UNDULA_HD const Shell& shell(int energy) const {
        return batch.layout.shells[sheet.first_shell + task.first + energy];
    }
    UNDULA_HD double momentum(int column) const {
        return column < sheet.order ? batch.layout.momenta[column / Waves]
                                    : shell((column - sheet.order) / Waves).momentum;
    }
    UNDULA_HD double kinetic(int column) const {
        return momentum(column) * momentum(column) / batch.layout.mass;
    }
    UNDULA_HD V regulator(int column) const {
        return batch.regulates ? batch.samples.template regulator<V>(momentum(column), sample)
                               : broadcast<V>(1);
    }

    /// Planes count from 0, the fixed one.
    UNDULA_HD V weight(int plane) const {
        return plane == 0 ? broadcast<V>(1) : batch.samples.template weight<V>(sheet.term[plane - 1], sample);
    }
    /// The top of a column of the sheet.
    UNDULA_HD const double* source(int plane, int column) const {
        return batch.layout.elements + plane * sheet.plane_size() +
               sheet.at(0, column < sheet.order ? column : column + Waves * task.first);
    }

    /// V_ab(k, k)
    UNDULA_HD V corner(int energy, int a, int b) const {
        const int column = sheet.order + Waves * energy + b;
        V sum{};
        for (int plane = 0; plane <= sheet.terms; ++plane)
            sum += weight(plane) * source(plane, column)[(sheet.order + a) * sheet.width()];
        return sum;
    }
};

/// 1 - tau v v^T turns x into (beta, 0, 0, ...), where v is x with `head` for its first element.
template <class V>
struct Reflection {
    V beta;
    V head;
    V tau;

    UNDULA_HD Reflection(const V& first, const V& sum_of_squares) {
        const V length = square_root(sum_of_squares);
        beta = first < 0 ? length : -length;
        head = first - beta;
        tau = sum_of_squares < 1e-200 ? V{} : -1.0 / (beta * head);
    }
};

/// The leading blocks of E - H for a tridiagonal H, row by row: their determinant, and that times
/// u^T (E - H)^-1 u. Nothing is divided, so a vanishing pivot does no harm. Each row is scaled by a free
/// propagator, which makes the last determinant det(1 - V G).
template <int Waves, class V>
struct Minors {
    static constexpr int pairs = 2 * Waves - 1;  // (0, 0), (0, 1), (1, 1)

    V determinant = broadcast<V>(1);
    V last_determinant{};
    V form[pairs] = {};
    V last_form[pairs] = {};
    V eliminated[Waves] = {};
    V excess{};  ///< The levels of H below E, less those of the free particle.

    /// `gap` is E - H_ii, `link` is H_i,i-1, and `u` holds row i of the border.
    UNDULA_HD void add_row(const V& gap, const V& link, const V* u, double propagator) {
        const V link2 = link * link;
        V next_eliminated[Waves];
        UNDULA_UNROLL
        for (int a = 0; a < Waves; ++a) next_eliminated[a] = u[a] * determinant + link * eliminated[a];
        UNDULA_UNROLL
        for (int n = 0; n < pairs; ++n) {
            const int a = n / 2;
            const int b = n - a;
            const V next = gap * form[n] - link2 * last_form[n] + u[a] * next_eliminated[b] +
                           link * eliminated[a] * u[b];
            last_form[n] = propagator * form[n];
            form[n] = propagator * next;
        }
        UNDULA_UNROLL
        for (int a = 0; a < Waves; ++a) eliminated[a] = propagator * next_eliminated[a];

        const V next = gap * determinant - link2 * last_determinant;
        const V pivot = determinant < 0 ? -next : next;
        excess += (pivot > 0 ? broadcast<V>(1) : V{}) - (propagator > 0 ? 1.0 : 0.0);
        last_determinant = propagator * determinant;
        determinant = propagator * (next == 0 ? 1e-17 * determinant : next);
    }
};

/// Adds the on-shell point. `form` is `determinant` times K, but for that point.
template <int Waves, class V>
UNDULA_HD Jost<V> close(const V& determinant, const V* form, const V& excess, const Shell& shell) {
    // An eigenvalue kappa of K takes arg(1 - weight kappa + i rho kappa) off the phase: here, to a quadrant.
    const auto quadrant = [&](const V& scaled_kappa) {
        const V kappa = scaled_kappa / determinant;
        const V size = shell.weight * kappa < 1 ? broadcast<V>(0.25) : broadcast<V>(0.75);
        return kappa < 0 ? -size : size;
    };
    if constexpr (Waves == 1) {
        const V re = determinant - shell.weight * form[0];
        const V im = shell.rho * form[0];
        return {re, im, re, im, V{}, excess - quadrant(form[0])};
    } else {
        const V trace = form[0] + form[2];
        const V difference = form[0] - form[2];
        const V spread = square_root(difference * difference + 4.0 * form[1] * form[1]);
        const V product = (form[0] * form[2] - form[1] * form[1]) / determinant;
        const V standing = determinant - shell.weight * (trace - shell.weight * product);
        return {standing - shell.rho * shell.rho * product,
                shell.rho * (trace - 2 * shell.weight * product),
                standing + shell.rho * shell.rho * product,
                shell.rho * difference,
                2 * shell.rho * form[1],
                excess - quadrant(0.5 * (trace + spread)) - quadrant(0.5 * (trace - spread))};
    }
}

/// Stores the result at one energy. `reduced(i, column)` is the matrix after the reflections, and `links[i]`
/// its element (i, i - 1).
template <int Waves, class V, class T, class Reduced>
UNDULA_HD void finish(const Bordered<Waves, V, T>& matrix, int energy, const Reduced& reduced,
                      const V* links) {
    const int order = matrix.sheet.order;
    const int column = order + Waves * energy;
    const Shell shell = matrix.shell(energy);
    const double* const propagators = matrix.batch.layout.propagators + shell.propagators;
    Minors<Waves, V> minors;
    for (int i = 0; i < order; ++i) {
        const V u[2] = {reduced(i, column), reduced(i, column + Waves - 1)};
        minors.add_row(shell.energy - reduced(i, i), i == 0 ? V{} : links[i], u, propagators[i / Waves]);
    }
    const V regulator = matrix.regulator(column);
    UNDULA_UNROLL
    for (int n = 0; n < minors.pairs; ++n)
        minors.form[n] +=
            minors.determinant * regulator * regulator * matrix.corner(energy, n / 2, n - n / 2);
    const Index stride = matrix.batch.stride;
    close<Waves>(minors.determinant, minors.form, minors.excess, shell)
        .store(matrix.batch.results + shell.slot * Jost<V>::size * stride + matrix.sample, stride);
}

/// The numbers of working memory that `solve` needs.
UNDULA_HD Index work_size(Index order, Index columns) {
    return (order + 2) * columns;
}

/// A `Team` shares out columns with `each(first, end, f)`, which is a barrier before and after. It takes
/// 2 order^3 + 2 order^2 (columns - order) operations.
template <int Waves, class V, class T, class Team>
UNDULA_HD void solve(const Bordered<Waves, V, T>& matrix, V* work, const Team& team) {
    const int order = matrix.sheet.order;
    const int columns = matrix.columns();
    const auto a = [&](int i, int t) -> V& {
        return work[Team::is_parallel ? i * columns + t : t * order + i];
    };
    V* const p = work + order * columns;
    V* const links = p + columns;

    team.each(0, columns, [&](int t) { p[t] = matrix.regulator(t); });
    team.each(0, columns, [&](int t) {
        const Index width = matrix.sheet.width();
        for (int plane = 0; plane <= matrix.sheet.terms; ++plane) {
            const V weight = matrix.weight(plane) * p[t];
            const double* const source = matrix.source(plane, t);
            for (int i = 0; i < order; ++i)
                a(i, t) = (plane == 0 ? V{} : a(i, t)) + weight * source[i * width];
        }
        for (int i = 0; i < order && matrix.batch.regulates; ++i) a(i, t) = a(i, t) * p[i];
        if (t < order) a(t, t) += matrix.kinetic(t);
    });

    for (int k = 1; k < order; ++k) {
        const auto v = [&](int i) -> V& { return a(i, k - 1); };
        const auto times_v = [&](const auto& x) {
            V sums[2] = {};  // two, so that each addition need not wait for the last
            int i = k;
            for (; i + 1 < order; i += 2) {
                sums[0] += v(i) * x(i);
                sums[1] += v(i + 1) * x(i + 1);
            }
            return i < order ? sums[0] + sums[1] + v(i) * x(i) : sums[0] + sums[1];
        };
        const Reflection<V> reflection(v(k), times_v(v));
        team.each(0, 1, [&](int) {
            v(k) = reflection.head;
            links[k] = reflection.beta;
        });
        team.each(k, columns,
                  [&](int t) { p[t] = reflection.tau * times_v([&](int i) { return a(i, t); }); });
        const V overlap = reflection.tau * times_v([&](int i) { return p[i]; });
        team.each(k, columns, [&](int t) {
            if (t < order) {
                const V across = v(t);
                const V along = p[t] - overlap * across;
                for (int i = k; i < order; ++i) a(i, t) = a(i, t) - v(i) * along - p[i] * across;
            } else {
                const V along = p[t];
                for (int i = k; i < order; ++i) a(i, t) -= v(i) * along;
            }
        });
    }
    team.each(0, matrix.task.count, [&](int energy) { finish(matrix, energy, a, links); });
}

}  // namespace undula::scattering
