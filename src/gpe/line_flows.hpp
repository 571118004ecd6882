// The flows that passes are made of. A drift is the exact flow of the kinetic and rotation terms along one
// axis; a kick is the exact flow of the potential terms, which leaves the density as it is.
// Half of any decay lies on either side of the kick.
#pragma once

#include "fft/lines.hpp"

namespace undula::gpe {

using fft::Across;
using fft::LineView;

/// A quantity that grows evenly with an index, as a coordinate does.
template <class Real>
struct Ramp {
    Real start = 0;
    Real slope = 0;

    template <class V>
    UNDULA_HD V operator()(const V& index) const {
        return index * slope + start;
    }
};

/// The trap, contact and LHY terms of the potential, at one time.
template <class Real>
struct LocalTerms {
    Across<Ramp<Real>> trap = {};  ///< w x sqrt(inertia/2) for each axis.
    Real contact = 0;
    Real lhy = 0;

    template <class V>
    UNDULA_HD V well(int along, int major, const V& minor) const {
        const Real a = trap.along(static_cast<Real>(along));
        const Real b = trap.major(static_cast<Real>(major));
        const V c = trap.minor(minor);
        return (c * c + b * b) + a * a;
    }

    template <class V>
    UNDULA_HD V operator()(int along, int major, const V& minor, const V& rho) const {
        V potential = well(along, major, minor) + rho * contact;
        if (lhy != 0) potential += rho * square_root(rho) * lhy;
        return potential;
    }
};

/// A multiple of y on lines along x, or of x on lines along y.
template <class Real>
struct Lever {
    Ramp<Real> by_major = {};
    Real per_minor = 0;

    UNDULA_HD bool by_line() const { return per_minor != 0; }

    template <class V>
    UNDULA_HD V operator()(const fft::Mode<V>& mode) const {
        return mode.minor * per_minor + by_major(static_cast<Real>(mode.major));
    }
};

/// Multiplies mode m by exp(i pi (curvature m^2 + shear m)).
template <class Real>
struct Drift {
    bool active = false;
    Real curvature = 0;
    Lever<Real> shear = {};

    template <class V>
    UNDULA_HD V phase(const fft::Mode<V>& mode) const {
        return mode.number * mode.number * curvature + mode.odd_number * shear(mode);
    }

    template <class Line, class Values>
    UNDULA_HD void operator()(Line& line, Values& psi) const {
        if (active)
            line.filter(psi, shear.by_line(),
                        [*this](const auto& mode) { return cis_pi(this->phase(mode)); });
    }
};

/// Multiplies by exp(-i duration (local terms + rest)).
template <class Real>
struct Kick {
    bool active = false;
    Real rate = 0;  ///< -duration/pi.
    LocalTerms<Real> local = {};

    template <class V>
    UNDULA_HD Complex<V> factor(const fft::Site<V>& at, const V& rho, const V& rest) const {
        return cis_pi((local(at.along, at.major, at.minor, rho) + rest) * rate);
    }

    template <class V>
    UNDULA_HD void operator()(const fft::Site<V>& at, Complex<V>& psi, const V& rest) const {
        psi = psi * factor(at, norm(psi), rest);
    }
};

/// The exact flows of the absorber and of three-body loss, for half a kick's duration h.
template <class Real>
struct Decay {
    LineView<const Real> absorbed = {};  ///< 1 - exp(-W h), or null.
    Real loss = 0;                       ///< 2 L3 h.

    /// Two roots and a division would cost a tenth of a step, so a loss w = loss rho^2 below this takes a
    /// series.
    static constexpr Real small = 1e-3;

    /// (1 + halves w)^(-1/4), what is left of psi.
    template <int Halves, class V>
    UNDULA_HD static V series(const V& w) {
        constexpr double n = Halves;
        return polynomial(w, 1, -n / 4, 5 * n * n / 32, -15 * n * n * n / 128, 195 * n * n * n * n / 2048);
    }

    template <class V>
    UNDULA_HD V survival(const V& rho) const {
        const V w = rho * rho * loss;
        if (!any_lane(w >= small)) return series<1>(w);
        return w >= small ? 1 / square_root(square_root(w + 1)) : series<1>(w);
    }

    /// Both halves of the loss at once. Gives the density's mean over the time.
    template <class V>
    UNDULA_HD V across_kick(Complex<V>& psi) const {
        const V rho = norm(psi);
        const V w = rho * rho * loss;
        V left = series<2>(w);
        V mean = (w - 1) * (w * (rho / 2)) + rho;
        if (any_lane(w >= small)) [[unlikely]] {
            const V root = square_root(w + w + 1);
            left = w >= small ? 1 / square_root(root) : left;
            mean = w >= small ? 2 * rho / (root + 1) : mean;
        }
        psi = scaled(psi, left);
        return mean;
    }

    /// The two flows swap places after the kick, which keeps the step symmetric.
    template <class Line, class... Values>
    UNDULA_HD void operator()(Line& line, bool is_leading, Values&... psi) const {
        if (is_leading) absorb(line, psi...);
        if (loss != 0) {
            line.each_point(
                [*this](const auto&, auto&... values) {
                    const auto factor = this->survival((norm(values) + ...));
                    ((values = scaled(values, factor)), ...);
                },
                psi...);
        }
        if (!is_leading) absorb(line, psi...);
    }

    template <class Line, class... Values>
    UNDULA_HD void absorb(Line& line, Values&... psi) const {
        if (!absorbed.data) return;
        auto share = line.read(absorbed);
        line.each_point([](const auto&, const auto& lost,
                           auto&... values) { ((values = scaled(values, 1 - lost)), ...); },
                        share, psi...);
    }
};

}  // namespace undula::gpe
