// u'' = (l(l + 1)/r^2 + M V(r) - k^2) u, for host and device. Lengths are in fm.
#pragma once

#include "core/complex.hpp"
#include "device/for_each.hpp"

namespace undula::scattering {

struct RadialStep {
    double width;
    double strength[2];  ///< M V at the two Gauss points.
    double barrier[2];   ///< 1/r^2 there.
};

/// The regular solution at the end of the potential, to a factor such that u >= 0.
struct RadialWave {
    double u;
    double slope;
    int nodes;
};

struct RadialGrid {
    const RadialStep* steps;
    Index count;
    double start;
    double end;

    /// By the Magnus method of order 4, which is exact where the bracket is constant. No step is longer than
    /// a radian of the wave, so none hides a node.
    UNDULA_HD RadialWave integrate(int l, double k2) const {
        RadialWave wave{start, l + 1.0, 0};
        for (Index n = 0; n < count; ++n) {
            const RadialStep& step = steps[n];
            const double h = step.width;
            const double first = l * (l + 1) * step.barrier[0] + step.strength[0];
            const double second = l * (l + 1) * step.barrier[1] + step.strength[1];
            const double skew = 0.14433756729740643 * h * h * (first - second);  // sqrt(3)/12
            const double pull = h * ((first + second) / 2 - k2);
            const double square = skew * skew + h * pull;
            const double x = sqrt(fabs(square)) + 1e-100;
            const double gain = (square > 0 ? tanh(x) : tan(x)) / x;
            const double u = wave.u + gain * (skew * wave.u + h * wave.slope);
            const double slope = wave.slope + gain * (pull * wave.u - skew * wave.slope);
            const double scale = (u < 0 ? -1 : 1) / (fabs(u) + h * fabs(slope));
            wave = {scale * u, scale * slope, wave.nodes + (u < 0)};
        }
        return wave;
    }

    /// In degrees. Outside, u = m(x) sin(phi(x) + delta), where m exp(i phi) is the outgoing free wave at x =
    /// k r. Its ratios from one l to the next give m and phi with no overflow, and the nodes give the branch.
    UNDULA_HD double phase(int l, double k) const {
        const RadialWave wave = integrate(l, k * k);
        const double x = k * end;
        double phi = x;
        double inverse_m2 = 1;
        Complex<double> inverse_ratio{0, 1};
        for (int n = 0; n < l; ++n) {
            const Complex<double> ratio{(2 * n + 1) / x - inverse_ratio.re, -inverse_ratio.im};
            phi += atan2(ratio.im, ratio.re);
            inverse_m2 /= norm(ratio);
            inverse_ratio = scaled(conj(ratio), 1 / norm(ratio));
        }
        const double angle = atan2(wave.u * inverse_m2, wave.slope / k - (inverse_ratio.re - l / x) * wave.u);
        return 180 * (wave.nodes + (angle - phi) / pi);
    }

    /// The number of states with a binding above kappa^2/M.
    UNDULA_HD int deeper_states(int l, double kappa) const {
        const RadialWave wave = integrate(l, -kappa * kappa);
        const double x = kappa * end;
        double inverse_ratio = 1;
        for (int n = 0; n < l; ++n) inverse_ratio = 1 / ((2 * n + 1) / x + inverse_ratio);
        return wave.nodes + (wave.slope < -kappa * (inverse_ratio + l / x) * wave.u);
    }
};

/// Its items are [wave][momentum], from `first` on.
struct RadialPhases {
    RadialGrid grid;
    const int* waves;
    const double* momenta;
    Index count;
    Index first;
    double* phases;

    UNDULA_HD void operator()(const Point& point) const {
        const Index item = first + point.offset;
        phases[item] = grid.phase(waves[item / count], momenta[item % count]);
    }
};

}  // namespace undula::scattering
