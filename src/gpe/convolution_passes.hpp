// The passes of a convolution within each x plane. A line padded with zeros to twice its length is
// never stored: the even modes of its transform are those of the line itself, and the odd modes are
// those of the line times `half_turn`, exp(-i pi j/length).
#pragma once

#include "fft/lines.hpp"

namespace undula::gpe {

template <class Real>
struct HalfTurn {
    const Complex<Real>* factors = nullptr;  ///< Null without padding.

    template <class Line, class Values>
    UNDULA_HD void apply(Line& line, Values& odd) const {
        line.each_point([w = factors](const auto& at, auto& value) { value = value * w[at.along]; }, odd);
    }

    /// Adds the line that the odd modes stand for to the one that the even modes do.
    template <class Line, class Values>
    UNDULA_HD void join(Line& line, Values& even, Values& odd) const {
        line.each_point(
            [w = factors](const auto& at, auto& e, const auto& o) { e = e + o * conj(w[at.along]); }, even,
            odd);
    }
};

/// Transforms `even` in place and, with padding, puts the odd modes into `odd`.
template <class R>
struct SplitPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/convolution_passes.hpp";

    fft::LineView<Complex<Real>> even;
    fft::LineView<Complex<Real>> odd = {};
    HalfTurn<Real> half_turn = {};

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        if (half_turn.factors) {
            line.load(values, even);
            half_turn.apply(line, values);
            line.forward(values);
            line.store_modes(odd, values);
        }
        line.load(values, even);
        line.forward(values);
        line.store_modes(even, values);
    }
};

/// Undoes SplitPass, but for the normalisation.
template <class R>
struct JoinPass {
    using Real = R;
    static constexpr int slots = 2;
    static constexpr const char* header = "gpe/convolution_passes.hpp";

    fft::LineView<Complex<Real>> even;
    fft::LineView<Complex<Real>> odd;
    HalfTurn<Real> half_turn;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        line.load_modes(values, even);
        line.inverse(values);
        if (half_turn.factors) {
            auto others = line.values(1);
            line.load_modes(others, odd);
            line.inverse(others);
            half_turn.join(line, values, others);
        }
        line.store(even, values);
    }
};

/// Along the last axis: splits, multiplies by the kernel's transform, and joins.
template <class Multiplier>
struct MultiplyPass {
    using Real = typename Multiplier::Real;
    static constexpr int slots = 2;
    static constexpr const char* header = "gpe/convolution_passes.hpp";

    fft::LineView<Complex<Real>> field;
    HalfTurn<Real> half_turn;
    Multiplier multiplier;
    int y_parity;  ///< Whether `field` holds the even or the odd modes along y.

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        line.load(values, field);
        convolve(line, values, 0);
        if (half_turn.factors) {
            auto others = line.values(1);
            line.load(others, field);
            half_turn.apply(line, others);
            convolve(line, others, 1);
            half_turn.join(line, values, others);
        }
        line.store(field, values);
    }

private:
    template <class Line, class Values>
    UNDULA_HD void convolve(Line& line, Values& values, int parity) const {
        line.forward(values);
        line.each_mode(
            [m = multiplier, y = y_parity, parity](const auto& at, auto& v) { v = m(at, y, parity, v); },
            values);
        line.inverse(values);
    }
};

/// strength (3 (n.k)^2 - k^2) C(k), where C is the transform of the Coulomb kernel for the boundary in
/// use. C does not depend on the dipole axis n and is even, so the table holds ky, kz >= 0 only.
template <class R>
struct DipolarMultiplier {
    using Real = R;

    const Real* coulomb;       ///< Indexed [x mode][|y mode|][|z mode|].
    fft::Across<int> padding;  ///< 2 or 1.
    fft::Across<int> length;   ///< Of the transforms along z, x and y, with the padding.
    fft::Across<Real> step;    ///< Between wave numbers.
    Real x_shift;              ///< Of the x modes, by the twist.
    fft::Across<Real> dipole;  ///< sqrt(3) n.
    Real strength;

    template <class V>
    UNDULA_HD Complex<V> operator()(const fft::Site<V>& at, int y_parity, int z_parity,
                                    const Complex<V>& v) const {
        const auto y_mode = [&](int minor) {
            return fft::mode_number(padding.minor * minor + y_parity, length.minor);
        };
        const int z_mode = fft::mode_number(padding.along * at.along + z_parity, length.along);
        const Index row = length.along / 2 + 1;
        const Real* const plane = coulomb + at.major * row * (length.minor / 2 + 1);
        const V c =
            at.gather([&](int minor) { return (plane + magnitude(y_mode(minor)) * row)[magnitude(z_mode)]; });

        const Real kx = (static_cast<Real>(fft::mode_number(at.major, length.major)) + x_shift) * step.major;
        const V ky = at.gather([&](int minor) { return static_cast<Real>(y_mode(minor)); }) * step.minor;
        const Real kz = static_cast<Real>(z_mode) * step.along;
        const V projection = (ky * dipole.minor + kx * dipole.major) + kz * dipole.along;
        return scaled(v, (projection * projection - ((ky * ky + kx * kx) + kz * kz)) * c * strength);
    }

    UNDULA_HD static int magnitude(int n) { return n < 0 ? -n : n; }
};

/// Any kernel, from a table of its transform at every mode of the padded grid.
template <class R>
struct TableMultiplier {
    using Real = R;

    fft::LineView<const Complex<Real>> table;
    int minor_padding;  ///< 2 where the minor axis is y, and 1 where it is x.
    Real strength;

    template <class V>
    UNDULA_HD Complex<V> operator()(const fft::Site<V>& at, int y_parity, int parity,
                                    const Complex<V>& v) const {
        const auto entry = [&](int minor) {
            return table.line(at.major, minor_padding * minor + y_parity)[2 * at.along + parity];
        };
        const Complex<V> factor{at.gather([&](int minor) { return entry(minor).re; }),
                                at.gather([&](int minor) { return entry(minor).im; })};
        return v * scaled(factor, strength);
    }
};

}  // namespace undula::gpe
