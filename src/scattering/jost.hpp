// A channel at one energy, as five numbers from which phases and S follow without a singular case.
#pragma once

#include "core/complex.hpp"

namespace undula::scattering {

enum class Convention : unsigned char { stapp, blatt_biedenharn };

/// The Fredholm determinant F = det(1 - V G) = re + i im, and the product
///
///     F S = [[a - i b, -i c], [-i c, a + i b]].
///
/// A single wave has a = re, b = im and c = 0. All five are polynomials in the contact couplings.
template <class V>
struct Jost {
    static constexpr int size = 6;

    V re, im, a, b, c;
    /// The sum of the phases on Levinson's branch, in half turns, to within 1/2. F gives it modulo 2.
    V rough;

    template <class T>
    UNDULA_HD static Jost load(const T* from, Index stride) {
        const auto part = [&](int n) { return load_lanes<V>(from + n * stride); };
        return {part(0), part(1), part(2), part(3), part(4), part(5)};
    }

    template <class T>
    UNDULA_HD void store(T* to, Index stride) const {
        const V parts[size] = {re, im, a, b, c, rough};
        UNDULA_UNROLL
        for (int n = 0; n < size; ++n) store_lanes(to + n * stride, parts[n]);
    }
};

/// In degrees: those of L = J - 1 and J + 1, and the mixing angle.
template <class V>
struct Phases {
    V lower, upper, mixing;
};

/// The sum of a channel's phases in half turns, modulo 2.
template <class V>
UNDULA_HD V phase_sum(const Jost<V>& f) {
    return arg_pi(Complex<V>{f.re, -f.im});
}

/// The upper phase lies within 90 degrees of 0, and the lower one has the rest of `sum`.
template <class V>
UNDULA_HD Phases<V> coupled_phases(const Jost<V>& f, const V& sum, Convention convention) {
    V split = f.b;  // the upper phase is (sum + arg(a + i split))/2
    Complex<V> mixing{square_root(f.a * f.a + f.b * f.b), -f.c};
    if (convention == Convention::blatt_biedenharn) {
        const V gap = square_root(f.b * f.b + f.c * f.c);
        split = f.b < 0 ? -gap : gap;
        // Where the eigenphases are equal to rounding, any angle gives the same S.
        mixing = {absolute(f.b), gap < 1e-13 * absolute(f.a) ? V{} : (f.b < 0 ? -f.c : f.c)};
    }
    V upper = 0.5 * (sum + arg_pi(Complex<V>{f.a, split}));
    upper -= nearest_integer(upper);
    return {180.0 * (sum - upper), 180.0 * upper, 90.0 * arg_pi(mixing)};
}

/// On Levinson's branch, where the sum starts from 180 degrees for each bound state.
UNDULA_HD Phases<double> absolute_phases(const Jost<double>& f, bool is_coupled, Convention convention) {
    const double sum = phase_sum(f) + 2 * nearest_integer(0.5 * (f.rough - phase_sum(f)));
    return is_coupled ? coupled_phases(f, sum, convention) : Phases<double>{180 * sum, 0, 0};
}

/// The elements of (S - 1)/2i, in the order of the phases.
template <class V>
UNDULA_HD void transition_elements(const Jost<V>& f, bool is_coupled, Complex<V>* elements) {
    const V half = 0.5 / (f.re * f.re + f.im * f.im);
    const Complex<V> inverse{f.re * half, -f.im * half};
    elements[0] = Complex<V>{-f.b - f.im, f.re - f.a} * inverse;
    if (!is_coupled) return;
    elements[1] = Complex<V>{f.b - f.im, f.re - f.a} * inverse;
    elements[2] = scaled(inverse, -f.c);
}

/// k cot(delta) = -1/length + range k^2/2 + ...
template <class V>
struct Threshold {
    V length;
    V range;
};

/// The threshold is extrapolated from the momenta k, 2k, 3k and 4k.
inline constexpr int threshold_points = 4;

/// From k cot(delta) = top/bottom at those momenta, where each of the two is a smooth function of k^2.
/// Lengths come out in the unit of 1/k.
template <class V>
UNDULA_HD Threshold<V> effective_range(const V* top, const V* bottom, double k) {
    const auto value = [](const V* y) { return (56.0 * y[0] - 28.0 * y[1] + 8.0 * y[2] - y[3]) / 35.0; };
    const auto slope = [&](const V* y) {
        return (-17080.0 * y[0] + 23660.0 * y[1] - 7560.0 * y[2] + 980.0 * y[3]) / (25200 * k * k);
    };
    const V ratio = value(top) / value(bottom);
    return {-value(bottom) / value(top), 2.0 * (slope(top) - ratio * slope(bottom)) / value(bottom)};
}

}  // namespace undula::scattering
