// What the passes that the transform tests use should give, by the definition of the DFT.
#pragma once

#include <numbers>

#include "core/grid.hpp"
#include "fft/line_grid.hpp"
#include "gpe/convolution_passes.hpp"
#include "gpe/passes.hpp"
#include "support.hpp"

namespace undula::test {

/// `factor(mode index, major, minor)` times the DFT along an axis, with the sign of `direction`.
template <class Factor>
Values direct_dft(const Values& field, const Shape& shape, int rank, int axis, int direction,
                  const Factor& factor) {
    const fft::Across<int> role = fft::roles(rank, axis);
    const Shape strides{shape[1] * shape[2], shape[2], 1};
    const Index length = shape[axis];
    Values roots(length);
    for (Index j = 0; j < length; ++j)
        roots[j] = std::polar(1.0, direction * 2 * pi * static_cast<double>(j) / static_cast<double>(length));

    Values result(field.size());
    for (int major = 0; major < shape[role.major]; ++major) {
        for (int minor = 0; minor < shape[role.minor]; ++minor) {
            const Index first = major * strides[role.major] + minor * strides[role.minor];
            for (int k = 0; k < length; ++k) {
                std::complex<double> sum;
                for (Index j = 0, turn = 0; j < length; ++j, turn += turn + k < length ? k : k - length) {
                    sum += field[first + j * strides[axis]] * roots[turn];
                }
                result[first + k * strides[axis]] = sum * factor(k, major, minor);
            }
        }
    }
    return result;
}

inline Values direct_dft(const Values& field, const Shape& shape, int rank, int axis, int direction = -1) {
    return direct_dft(field, shape, rank, axis, direction, [](int, int, int) { return 1.0; });
}

template <class Real>
Values direct_drift(const Values& field, const Shape& shape, int rank, int axis,
                    const gpe::Drift<Real>& drift) {
    const auto length = static_cast<int>(shape[axis]);
    const Values modes = direct_dft(field, shape, rank, axis, -1, [&](int k, int major, int minor) {
        const double m = 2 * k < length ? k : k - length;
        const double shear = drift.shear.by_major.start + 1.0 * drift.shear.by_major.slope * major +
                             1.0 * drift.shear.per_minor * minor;
        return std::polar(1.0 / length, pi * (drift.curvature * m * m + (2 * k == length ? 0 : shear * m)));
    });
    return direct_dft(modes, shape, rank, axis, 1);
}

/// Sheared by line or not. Phases stay at a few radians over hundreds of lines, so their rounding does too.
template <class Real>
gpe::Drift<Real> sample_drift(Index length, bool by_line) {
    const auto scale = static_cast<Real>(1.0 / static_cast<double>(length));
    return {.active = true,
            .curvature = 5 * scale * scale,
            .shear = {.by_major = {.start = scale, .slope = -scale / 64},
                      .per_minor = by_line ? scale / 128 : 0}};
}

template <class Real>
std::vector<Complex<Real>> narrowed(const Values& values) {
    std::vector<Complex<Real>> result;
    for (const auto& value : values)
        result.push_back({static_cast<Real>(value.real()), static_cast<Real>(value.imag())});
    return result;
}

template <class Real>
Values widened(const std::vector<Complex<Real>>& values) {
    Values result;
    for (const auto& value : values) result.emplace_back(value.re, value.im);
    return result;
}

/// The direct sum itself is off by about sqrt(length) rounding errors in f64.
template <class Real>
inline constexpr double transform_tolerance = sizeof(Real) == 4 ? 1e-6 : 1e-14;

}  // namespace undula::test
