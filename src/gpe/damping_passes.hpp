#pragma once

#include "core/elementary.hpp"
#include "gpe/passes.hpp"

namespace undula::gpe {

/// A drift over a complex time. The phase of `imaginary` is the imaginary part of the mode's.
template <class R>
struct DampedDriftPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/damping_passes.hpp";

    DriftPass<Real> real;
    Drift<Real> imaginary;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
        line.load(psi, real.from);
        line.filter(psi, real.drift.shear.by_line(), [re = real.drift, im = imaginary](const auto& mode) {
            return scaled(cis_pi(re.phase(mode)), fading(im.phase(mode) * static_cast<Real>(-pi)));
        });
        line.store(real.to, psi);
    }

    template <class V>
    UNDULA_HD static V fading(const V& exponent) {
        if constexpr (sizeof(Real) == sizeof(double)) {
            return lane_exp(exponent < -200 ? broadcast<V>(-200) : exponent);
        } else {
            return exponential(exponent);
        }
    }
};

}  // namespace undula::gpe
