// From a sample's channels to its predictions and its chi^2, for host and device.
#pragma once

#include "core/chebyshev.hpp"
#include "scattering/data.hpp"
#include "scattering/observables.hpp"
#include "scattering/samples.hpp"

namespace undula::scattering {

/// One channel at one energy, as a datum needs it.
struct Input {
    int slot;
    bool is_coupled;
    /// For the low-rank path: how many of the `monomials` it has, and their first coupling.
    signed char terms;
    signed char contact;
};

/// One datum. They are in order of group and energy, so that neighbours share their inputs.
struct Step {
    Quantity quantity;
    bool is_fresh;  ///< Whether its inputs differ from those of the step before.
    bool is_in_group;
    signed char member;
    int row;
    int first_input;
    int inputs;
    int first_share;  ///< Of an observable, for the elements of its inputs.
    int constant;     ///< Its amplitudes from all other channels.
    double momentum;
    double value;
    double weight;     ///< 1/error
    double stiffness;  ///< Of the group that ends here; otherwise negative.
};

/// Channels that were solved for each sample.
template <class T>
struct Solved {
    static constexpr int max_elements = 5 * max_j + 2;
    const T* results;
    Index stride;

    template <class V>
    UNDULA_HD Jost<V> read(const Input& input, const Samples<T>& /*samples*/, Index sample) const {
        return Jost<V>::load(results + Index{input.slot} * Jost<V>::size * stride + sample, stride);
    }
};

/// The contacts have a low rank, which makes a channel a polynomial in the distances x, y and z of its own
/// from their fixed values, with the monomials 1, x, y, y^2, z, y z, z^2.
struct LowRank {
    static constexpr int max_elements = 10;
    static constexpr int monomials = 7;

    struct alignas(16) Coefficient {
        double re, im, a, b, c;
    };
    const Coefficient* coefficients;  ///< [slot][monomial]

    template <class V, class T>
    UNDULA_HD Jost<V> read(const Input& input, const Samples<T>& samples, Index sample) const {
        const Coefficient* const of = coefficients + Index{input.slot} * monomials;
        const auto distance = [&](int n) {
            return samples.template coupling<V>(input.contact + n, sample) - samples.fixed[input.contact + n];
        };
        Jost<V> f{};
        const auto add = [&](int n, const V& monomial) {
            f.re += of[n].re * monomial;
            f.im += of[n].im * monomial;
            if (!input.is_coupled) return;
            f.a += of[n].a * monomial;
            f.b += of[n].b * monomial;
            f.c += of[n].c * monomial;
        };
        add(0, broadcast<V>(1));
        if (input.terms > 1) add(1, distance(0));
        if (input.terms > 2) {
            const V y = distance(1);
            add(2, y);
            add(3, y * y);
            if (input.terms > 4) {
                const V z = distance(2);
                add(4, z);
                add(5, y * z);
                add(6, z * z);
            }
        }
        return input.is_coupled ? f : Jost<V>{f.re, f.im, f.re, f.im, V{}, V{}};
    }
};

/// A bound state is a zero of F at the energy -kappa^2/M. F is known at Chebyshev nodes in ln kappa, around
/// the measured kappa.
struct BindingSearch {
    static constexpr int nodes = 28;
    static constexpr double half_width = 1.6;

    const double* table;  ///< The nodes, and then their shares in each coefficient.

    /// The deepest in the range. Beyond it, the tangent at the end leads on, to a negative kappa where
    /// nothing is bound, so that a fit finds its way back.
    template <class V>
    UNDULA_HD V kappa_over_measured(const V* f) const {
        V series[nodes];
        for (int order = 0; order < nodes; ++order) {
            series[order] = V{};
            for (int j = 0; j < nodes; ++j) series[order] += table[(order + 1) * nodes + j] * f[j];
        }
        V x = f[0] < 0 ? broadcast<V>(table[0]) : broadcast<V>(table[nodes - 1]);
        V inside{};
        for (int j = nodes - 1; j > 0; --j) {
            const V product = f[j - 1] * f[j];
            x = product <= 0 ? table[j] + (table[j - 1] - table[j]) * f[j] / (f[j] - f[j - 1]) : x;
            inside = product <= 0 ? broadcast<V>(1) : inside;
        }
        V step{};
        for (int pass = 0; pass < 5; ++pass) {
            const Tangent<V> tangent = chebyshev_sum<nodes>(series, x);
            step = tangent.value / tangent.slope;
            x -= inside * step;
        }
        const V beyond = (1.0 - inside) * (f[0] < 0 ? absolute(step) : -absolute(step));
        return exponential(half_width * x) * (1.0 + half_width * beyond);
    }
};

/// A body for `for_each_lane`, whose items are the samples.
template <class Source, class T = double>
struct Score {
    Source source;
    Samples<T> samples;
    const Step* steps;
    int step_count;
    const Input* inputs;
    const Shares* shares;
    const SpinMatrix<double>* constants;
    BindingSearch binding;
    Convention convention;
    T* chi2;
    T* predictions;  ///< [row][sample], or null

    /// The best normalisation of a group takes (sum r u)^2/(sum u^2 + stiffness) off its sum of r^2, where
    /// r = (theory - value)/error and u = theory/error.
    template <class V>
    UNDULA_HD void run(Index sample) const {
        V sum{};
        V overlap{};
        V size{};
        Phases<V> phases{};
        Complex<V> elements[Source::max_elements];
        for (int n = 0; n < step_count; ++n) {
            const Step& step = steps[n];
            V theory;
            if (step.quantity == Quantity::phase) {
                theory = phase(step, sample, phases);
            } else {
                theory = is_observable(step.quantity) ? observable(step, sample, elements)
                                                      : threshold<V>(step, sample);
            }
            if (predictions) store_lanes(predictions + step.row * samples.stride + sample, theory);
            const V residual = (theory - step.value) * step.weight;
            sum += residual * residual;
            if (!step.is_in_group) continue;
            overlap += residual * theory * step.weight;
            size += theory * theory * (step.weight * step.weight);
            if (step.stiffness < 0) continue;
            sum -= overlap * overlap / (size + (step.stiffness + 1e-300));
            overlap = size = V{};
        }
        store_lanes(chi2 + sample, sum < 0 ? V{} : sum);
    }

private:
    template <class V>
    UNDULA_HD Jost<V> read(const Step& step, int n, Index sample) const {
        return source.template read<V>(inputs[step.first_input + n], samples, sample);
    }

    /// On the branch nearest to the datum.
    template <class V>
    UNDULA_HD V phase(const Step& step, Index sample, Phases<V>& phases) const {
        if (step.is_fresh) {
            const Jost<V> f = read<V>(step, 0, sample);
            const V sum = phase_sum(f);
            phases.lower = 180.0 * sum;
            if (inputs[step.first_input].is_coupled) phases = coupled_phases(f, sum, convention);
        }
        if (step.member == 2) return phases.mixing;
        const V angle = step.member == 0 ? phases.lower : phases.upper;
        return angle - 180.0 * nearest_integer((angle - step.value) * (1 / 180.0));
    }

    template <class V>
    UNDULA_HD V observable(const Step& step, Index sample, Complex<V>* elements) const {
        SpinMatrix<V> matrix;
        UNDULA_UNROLL
        for (int n = 0; n < amplitude_count; ++n) {
            const Complex<double>& constant = constants[step.constant].m[n];
            matrix.m[n] = {broadcast<V>(constant.re), broadcast<V>(constant.im)};
        }
        for (int n = 0, element = 0; n < step.inputs; ++n) {
            const bool is_coupled = inputs[step.first_input + n].is_coupled;
            if (step.is_fresh) transition_elements(read<V>(step, n, sample), is_coupled, elements + element);
            for (const int end = element + (is_coupled ? 3 : 1); element < end; ++element)
                matrix.add(shares[step.first_share + element], elements[element]);
        }
        if (step.quantity == Quantity::ay) return matrix.analysing_power();
        return step.quantity == Quantity::dsigma ? matrix.differential(step.momentum)
                                                 : matrix.total(step.momentum);
    }

    template <class V>
    UNDULA_HD V threshold(const Step& step, Index sample) const {
        V top[BindingSearch::nodes];
        V bottom[threshold_points];
        for (int n = 0; n < step.inputs; ++n) {
            const Jost<V> f = read<V>(step, n, sample);
            top[n] = f.re + f.a;
            if (n < threshold_points) bottom[n] = (f.im + f.b) * (-1 / ((n + 1) * step.momentum));
        }
        if (step.quantity == Quantity::binding) {
            const V ratio = binding.kappa_over_measured(top);
            return step.value * ratio * absolute(ratio);
        }
        const Threshold<V> found = effective_range(top, bottom, step.momentum);
        return hbar_c * (step.quantity == Quantity::length ? found.length : found.range);
    }
};

}  // namespace undula::scattering
