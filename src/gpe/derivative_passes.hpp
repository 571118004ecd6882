// Passes that differentiate psi rather than advance it.
#pragma once

#include "gpe/line_flows.hpp"

namespace undula::gpe {

/// |psi transformed along the axis|^2.
template <class R>
struct PowerPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/derivative_passes.hpp";

    LineView<const Complex<Real>> field;
    LineView<Real> power;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
        line.load(psi, field);
        line.forward(psi);
        line.each_mode([](const auto&, auto& value) { value.re = norm(value); }, psi);
        line.store_modes(power, psi);
    }
};

/// The kinetic and rotation terms along one axis: mode m times curvature m^2 + lever m. The lever differs
/// between lines, as in Lz = x ky - y kx.
template <class R>
struct LinearPass {
    using Real = R;
    static constexpr int slots = 2;
    static constexpr const char* header = "gpe/derivative_passes.hpp";

    LineView<const Complex<Real>> field;
    LineView<Complex<Real>> result;
    Real curvature;
    Lever<Real> lever;
    bool accumulate;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto term = line.values(0);
        line.load(term, field);
        line.filter(term, lever.by_line(), [c = curvature, lever = lever](const auto& mode) {
            using V = decltype(mode.number);
            return Complex<V>{mode.number * mode.number * c + mode.odd_number * lever(mode), V{}};
        });
        if (accumulate) {
            auto earlier = line.values(1);
            line.load(earlier, result);
            line.each_point([](const auto&, auto& sum, const auto& other) { sum = sum + other; }, term,
                            earlier);
        }
        line.store(result, term);
    }
};

/// A step on the way to the spectrum or back, or both with a division by shift + sum of (step m)^2 between.
template <class R>
struct SpectralPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/derivative_passes.hpp";

    LineView<Complex<Real>> field;
    bool forward = false;
    bool inverse = false;
    Real shift = 0;
    Across<Real> step = {};
    Across<int> length = {};

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        if (forward) {
            line.load(values, field);
            line.forward(values);
        } else {
            line.load_modes(values, field);
        }
        if (forward && inverse)
            line.each_mode(
                [*this](const auto& at, auto& value) { value = scaled(value, 1 / this->divisor(at)); },
                values);
        if (inverse) {
            line.inverse(values);
            line.store(field, values);
        } else {
            line.store_modes(field, values);
        }
    }

    template <class V>
    UNDULA_HD V divisor(const fft::Site<V>& at) const {
        const Real a = step.along * static_cast<Real>(fft::mode_number(at.along, length.along));
        const Real b = step.major * static_cast<Real>(fft::mode_number(at.major, length.major));
        const auto minors = static_cast<Real>(length.minor);
        const V c = (at.minor + at.minor < minors ? at.minor : at.minor - minors) * step.minor;
        return (c * c + (b * b + shift)) + a * a;
    }
};

/// (i k)^order along the axis.
template <class R>
struct DerivativePass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/derivative_passes.hpp";

    LineView<Complex<Real>> field;
    Real lowest_k;
    int order;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        line.load(values, field);
        line.filter(values, false, [lowest_k = lowest_k, order = order](const auto& mode) {
            using V = decltype(mode.number);
            const V k = lowest_k * (order % 2 == 0 ? mode.number : mode.odd_number);
            Complex<V> factor{broadcast<V>(1), V{}};
            for (int n = 0; n < order; ++n) factor = {-k * factor.im, k * factor.re};
            return factor;
        });
        line.store(field, values);
    }
};

}  // namespace undula::gpe
