// The passes of a time step.
#pragma once

#include "gpe/line_flows.hpp"

namespace undula::gpe {

/// 32 bytes a point in f64, as for the next.
template <class R>
struct DriftPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/passes.hpp";

    LineView<const Complex<Real>> from;
    LineView<Complex<Real>> to;
    Drift<Real> drift;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
        line.load(psi, from);
        drift(line, psi);
        line.store(to, psi);
    }
};

/// The last drift before a kick, the kick, and the first drift after it. Each part can be left out at run
/// time, so a pass that is cut in two for output runs the same instructions and gives the same bits. Even
/// skipped, the decay would cost a GPU up to a tenth, so it is left out at compile time.
template <class R, bool Decays>
struct KickPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/passes.hpp";

    LineView<Complex<Real>> field;
    LineView<const Real> potential;
    Drift<Real> before;
    Decay<Real> decay;
    Kick<Real> kick;
    Drift<Real> after;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
        line.load(psi, field);
        before(line, psi);
        if (kick.active) {
            if (Decays) decay.absorb(line, psi);
            auto rest = line.read(potential);
            if (!Decays || decay.loss == 0) {
                line.each_point(kick, psi, rest);
            } else {
                line.each_point(
                    [k = kick, d = decay](const auto& at, auto& value, const auto& v) {
                        const auto rho = d.across_kick(value);
                        value = value * k.factor(at, rho, v);
                    },
                    psi, rest);
            }
            if (Decays) decay.absorb(line, psi);
        }
        after(line, psi);
        line.store(field, psi);
    }
};

/// The density after its transform along x, where a long-range convolution begins and ends.
template <class Real>
struct DensitySpectrum {
    LineView<Complex<Real>> modes;
    const Complex<Real>* twist = nullptr;  ///< A factor for each x; see convolution.hpp.

    template <class V>
    UNDULA_HD Complex<V> twisted(int x, const V& rho) const {
        return {rho * twist[x].re, rho * twist[x].im};
    }

    /// The convolution, from the inverse transform of `modes`.
    template <class V>
    UNDULA_HD V untwisted(int x, const Complex<V>& value) const {
        return value.re * twist[x].re + value.im * twist[x].im;
    }
};

/// Along x: a drift and the decay, then the first transform of the density. 48 bytes a point, as for the
/// next.
template <class R>
struct DensityPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/passes.hpp";

    LineView<Complex<Real>> field;
    Drift<Real> before;
    Decay<Real> decay;
    DensitySpectrum<Real> spectrum;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        line.load(values, field);
        before(line, values);
        decay(line, true, values);
        line.store(field, values);
        line.each_point(
            [s = spectrum](const auto& at, auto& value) { value = s.twisted(at.along, norm(value)); },
            values);
        line.forward(values);
        line.store_modes(spectrum.modes, values);
    }
};

/// Along x: the last transform of the convolution, the kick that includes it, and a drift.
template <class R>
struct LongRangeKickPass {
    using Real = R;
    static constexpr int slots = 2;
    static constexpr const char* header = "gpe/passes.hpp";

    LineView<Complex<Real>> field;
    LineView<const Real> potential;
    DensitySpectrum<Real> spectrum;
    Kick<Real> kick;
    Decay<Real> decay;
    Drift<Real> after;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto psi = line.values(0);
        if (kick.active) {
            auto phi = line.values(1);
            auto rest = line.read(potential);
            line.load_modes(phi, spectrum.modes);
            line.inverse(phi);
            line.each_point([s = spectrum](const auto& at, auto& p,
                                           const auto& v) { p.re = s.untwisted(at.along, p) + v; },
                            phi, rest);
            line.load(psi, field);
            line.each_point([k = kick](const auto& at, auto& value, const auto& p) { k(at, value, p.re); },
                            psi, phi);
            decay(line, false, psi);
        } else {
            line.load(psi, field);
        }
        after(line, psi);
        line.store(field, psi);
    }
};

/// Along x: the first transform of a convolution, for any real field.
template <class R>
struct SourcePass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/passes.hpp";

    LineView<const Real> source;
    DensitySpectrum<Real> spectrum;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto values = line.values(0);
        auto rho = line.read(source);
        line.each_point(
            [s = spectrum](const auto& at, auto& value, const auto& r) { value = s.twisted(at.along, r); },
            values, rho);
        line.forward(values);
        line.store_modes(spectrum.modes, values);
    }
};

/// Along x: the last transform of the convolution, added to a potential.
template <class R>
struct PotentialPass {
    using Real = R;
    static constexpr int slots = 1;
    static constexpr const char* header = "gpe/passes.hpp";

    DensitySpectrum<Real> spectrum;
    LineView<const Real> base;
    LineView<Real> sum;

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto phi = line.values(0);
        auto rest = line.read(base);
        line.load_modes(phi, spectrum.modes);
        line.inverse(phi);
        line.each_point(
            [s = spectrum](const auto& at, auto& p, const auto& v) { p.re = s.untwisted(at.along, p) + v; },
            phi, rest);
        line.store(sum, phi);
    }
};

}  // namespace undula::gpe
