#pragma once

#include "fft/lines.hpp"

namespace undula::fft {

/// A transform along one axis, times a factor. Unlike a library's, its factor costs no trip through memory.
template <class R, bool Inverse>
struct TransformPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "fft/transform_pass.hpp";

    LineView<const Complex<Real>> from;
    LineView<Complex<Real>> to;
    Real scale;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        const auto multiply = [factor = scale](const auto&, auto& value) { value = scaled(value, factor); };
        auto values = line.values(0);
        if constexpr (Inverse) {
            line.load_modes(values, from);
            line.inverse(values);
            if (scale != 1) line.each_point(multiply, values);
            line.store(to, values);
        } else {
            line.load(values, from);
            if (scale != 1) line.each_point(multiply, values);
            line.forward(values);
            line.store_modes(to, values);
        }
    }
};

/// The inverse of a real transform of even length, for a GPU. Samples 2 j and 2 j + 1 are the two parts of
/// value j of a complex line half as long. Unlike cuFFT's, it leaves the spectrum as it is.
template <class R>
struct ToRealPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "fft/transform_pass.hpp";

    LineView<const Complex<Real>> spectrum;
    LineView<Complex<Real>> pairs;
    int half;
    const Complex<Real>* roots;  ///< exp(-i pi k/half).
    Real scale;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        line.each_mode([*this](const Site<Real>& at, Complex<Real>& value) { value = mode(at); }, values);
        line.inverse(values);
        line.store(pairs, values);
    }

    UNDULA_HD Complex<Real> mode(const Site<Real>& at) const {
        const Complex<Real>* const row = spectrum.line(at.major, at.first_minor);
        Complex<Real> rising = row[at.along];
        Complex<Real> falling = conj(row[half - at.along]);
        if (at.along == 0) rising.im = falling.im = 0;
        const Complex<Real> even = rising + falling;
        const Complex<Real> odd = (rising - falling) * conj(roots[at.along]);
        return scaled(Complex<Real>{even.re - odd.im, even.im + odd.re}, scale);
    }
};

}  // namespace undula::fft
