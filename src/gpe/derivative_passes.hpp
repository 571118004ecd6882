// Passes that differentiate psi rather than advance it.
#pragma once

#include "gpe/passes.hpp"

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

/// One of the two terms of Lz = x ky - y kx: the mode number times a lever that differs between lines.
template <class R>
struct LeverPass {
    using Real = R;
    static constexpr int slots = 2;
    static constexpr const char* header = "gpe/derivative_passes.hpp";

    LineView<const Complex<Real>> field;
    LineView<Complex<Real>> result;
    Lever<Real> lever;
    bool accumulate;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto term = line.values(0);
        line.load(term, field);
        line.filter(term, lever.by_line(), [lever = lever](const auto& mode) {
            using V = decltype(mode.number);
            return Complex<V>{mode.odd_number * lever(mode), V{}};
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
