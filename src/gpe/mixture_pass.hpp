// A kick for several components, which holds a line of each at once.
#pragma once

#include "gpe/components.hpp"
#include "gpe/passes.hpp"

namespace undula::gpe {

/// A matrix that acts on the components at each point.
template <class Real, int Count>
struct Mixing {
    bool active = false;
    Complex<Real> matrix[Count][Count] = {};

    template <class V, class... Values>
    UNDULA_HD void operator()(const fft::Site<V>& /*at*/, Values&... psi) const {
        const Complex<V> before[] = {psi...};
        int j = 0;
        ((psi = row_times(matrix[j++], before)), ...);
    }

    template <class V>
    UNDULA_HD static Complex<V> row_times(const Complex<Real>* row, const Complex<V>* psi) {
        Complex<V> sum = psi[0] * row[0];
        UNDULA_UNROLL
        for (int k = 1; k < Count; ++k) sum = sum + psi[k] * row[k];
        return sum;
    }
};

/// As Kick.
template <class Real, int Count>
struct MixtureKick {
    bool active = false;
    Real rate = 0;
    LocalTerms<Real> first = {};  ///< Those of the first component.
    Real inertia[Count] = {};     ///< Over the first component's.
    Real contact[Count][Count] = {};
    LineView<const Real> potentials[Count] = {};

    template <class V, class... Values>
    UNDULA_HD void operator()(const fft::Site<V>& at, const V& long_range, Values&... psi) const {
        const V rho[] = {norm(psi)...};
        const V total = (norm(psi) + ...);
        const V well = first.well(at.along, at.major, at.minor);
        const V shared = first.lhy != 0 ? long_range + total * square_root(total) * first.lhy : long_range;
        int j = 0;
        ((psi = psi * cis_pi((own_terms(j++, at, well, rho) + shared) * rate)), ...);
    }

    template <class V>
    UNDULA_HD V own_terms(int j, const fft::Site<V>& at, const V& well, const V* rho) const {
        V sum = well * inertia[j];
        UNDULA_UNROLL
        for (int k = 0; k < Count; ++k) sum += rho[k] * contact[j][k];
        const LineView<const Real>& own = potentials[j];
        if (!own.data) return sum;
        return sum +
               at.gather([&](int minor) { return own.line(at.major, minor)[at.along * own.stride.along]; });
    }
};

/// As KickPass, for 2 components or up to 4. Those past the last have a null field, and are zero.
template <class R, int Count>
struct MixturePass {
    using Real = R;
    static constexpr int slots = Count;
    static constexpr const char* header = "gpe/mixture_pass.hpp";

    LineView<Complex<Real>> fields[Count] = {};
    LineView<const Real> long_range = {};
    Drift<Real> before[Count] = {};
    Decay<Real> decay_before = {};
    Mixing<Real, Count> mixing_before = {};
    MixtureKick<Real, Count> kick = {};
    Mixing<Real, Count> mixing_after = {};
    Decay<Real> decay_after = {};
    Drift<Real> after[Count] = {};

    template <class Line>
    UNDULA_HD void operator()(Line& line) const {
        auto a = line.values(0);
        auto b = line.values(1);
        if constexpr (Count == 2) {
            run(line, a, b);
        } else {
            auto c = line.values(2);
            auto d = line.values(3);
            run(line, a, b, c, d);
        }
    }

private:
    template <class Line, class... Values>
    UNDULA_HD void run(Line& line, Values&... psi) const {
        int j = 0;
        (open(line, j++, psi), ...);
        decay_before(line, true, psi...);
        if (mixing_before.active) line.each_point(mixing_before, psi...);
        if (kick.active) {
            auto rest = line.read(long_range);
            line.each_point(kick, rest, psi...);
        }
        if (mixing_after.active) line.each_point(mixing_after, psi...);
        decay_after(line, false, psi...);
        j = 0;
        (close(line, j++, psi), ...);
    }

    template <class Line, class Values>
    UNDULA_HD void open(Line& line, int j, Values& psi) const {
        if (!fields[j].data)
            return line.each_point(
                [](const auto&, auto& value) { value.re = value.im = decltype(value.re){}; }, psi);
        line.load(psi, fields[j]);
        before[j](line, psi);
    }

    template <class Line, class Values>
    UNDULA_HD void close(Line& line, int j, Values& psi) const {
        if (!fields[j].data) return;
        after[j](line, psi);
        line.store(fields[j], psi);
    }
};

}  // namespace undula::gpe
