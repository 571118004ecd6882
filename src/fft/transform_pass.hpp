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

}  // namespace undula::fft
