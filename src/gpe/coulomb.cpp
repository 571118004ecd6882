// In free space, C is written as a sum of Gaussians (after Exl, Mauser and Zhang):
//
//     1/(4 pi r) = integral over tau > 0 of exp(-r^2/(4 tau))/(4 pi tau)^(3/2).
//
// A Gaussian is a product of three factors, and so is its transform when it is cut off at the offsets
// that occur in the box. Each factor is accurate to round-off whatever the other axes are, so the box
// may have any shape, and setting up needs no array but the result. Along a periodic axis the factor is not
// cut off at all.
#include "gpe/coulomb.hpp"

#include <algorithm>
#include <cmath>

#include "core/host.hpp"
#include "device/for_each.hpp"
#include "fft/lines.hpp"
#include "gpe/pointwise.hpp"
#include "parallel/domain.hpp"

namespace undula::gpe {
namespace {

struct Gaussian {
    double tau;
    double weight;
};

/// The trapezoid rule in log(tau), whose error falls as exp(-pi^2/step). Beyond the scales of the grid
/// and of the box, where the integrand is a plain power of tau, the nodes spread out exponentially.
std::vector<Gaussian> gaussians_for(const Grid& grid) {
    constexpr double step = 0.2;
    constexpr double tail = 3.6;  // exp(-exp(tail)) is below round-off
    double largest_k2 = 0;
    double diagonal2 = 0;
    for (const Axis& axis : grid.axes) {
        largest_k2 += std::pow(pi / axis.spacing(), 2);
        diagonal2 += std::pow(axis.period(), 2);
    }
    const double low = std::log(0.02 / largest_k2);
    const double high = std::log(diagonal2);
    const int count =
        GaussianSum<double>::unroll *
        static_cast<int>(std::ceil((high - low + 2 * tail) / step / GaussianSum<double>::unroll));

    std::vector<Gaussian> gaussians(count);
    for (int n = 0; n < count; ++n) {
        const double s = low - tail + n * step;
        const double below = std::exp(low - s);
        const double above = std::exp(s - high);
        const double tau = std::exp(s - below + above);
        gaussians[n] = {.tau = tau, .weight = step * tau * (1 + below + above)};
    }
    return gaussians;
}

/// One axis's factor of each Gaussian's transform, indexed [wave number][Gaussian].
///
/// A narrow Gaussian has died out within the box, so the cut leaves exp(-k^2 tau) as it is. A wide one
/// is resolved by the grid (or by 32 points, if the grid has fewer), so its samples can be summed.
std::vector<double> factors_along(const Axis& axis, bool is_open, const std::vector<double>& wave_numbers,
                                  const std::vector<Gaussian>& gaussians, int threads) {
    constexpr double negligible_exponent = 38;
    const double reach = axis.period();
    const auto count = std::ssize(gaussians);
    const auto narrow = std::ranges::count_if(gaussians, [&](const Gaussian& g) {
        return !is_open || reach * reach / (4 * g.tau) > negligible_exponent;
    });

    const Index intervals = std::max<Index>(axis.points, 32);
    const double spacing = reach / static_cast<double>(intervals);
    std::vector<double> samples((intervals + 1) * count);
    for (Index j = 0; j <= intervals; ++j) {
        const double x = spacing * static_cast<double>(j);
        const double weight = (j == 0 || j == intervals ? 1 : 2) * spacing;
        for (auto n = narrow; n < count; ++n) {
            const double tau = gaussians[n].tau;
            samples[j * count + n] = weight * std::exp(-x * x / (4 * tau)) / std::sqrt(4 * pi * tau);
        }
    }

    std::vector<double> factors(wave_numbers.size() * count);
    parallel_for(threads, std::ssize(wave_numbers), [&](Index m, int) {
        const double k = wave_numbers[m];
        double* const row = &factors[m * count];
        for (Index n = 0; n < narrow; ++n) row[n] = std::exp(-k * k * gaussians[n].tau);
        if (narrow == count) return;
        // k reach/pi is a multiple of 1/2, which lets the phase be reduced without rounding.
        const Index quarter_turns = std::llround(2 * std::abs(k) * reach / pi);
        for (Index j = 0; j <= intervals; ++j) {
            const auto phase = static_cast<double>(quarter_turns * j % (4 * intervals));
            const double cosine = cis_pi(phase / static_cast<double>(2 * intervals)).re;
            for (auto n = narrow; n < count; ++n) row[n] += samples[j * count + n] * cosine;
        }
    });
    return factors;
}

IndexBox own_part(const Device& device, const CoulombModes& modes) {
    return parallel::part_of(modes.table_shape(), 0, device.team());
}

template <class Real>
void fill_open(Buffer<Real>& table, const CoulombModes& modes) {
    const Device& device = table.device();
    const std::vector<Gaussian> gaussians = gaussians_for(modes.grid);
    std::vector<Buffer<double>> factors;
    for (int a = 0; a < 3; ++a) {
        std::vector<double> values = factors_along(modes.grid.axes[a], modes.padded[a], modes.wave_numbers(a),
                                                   gaussians, device.threads());
        if (a == 0) {
            for (std::size_t n = 0; n < values.size(); ++n)
                values[n] *= gaussians[n % gaussians.size()].weight;
        }
        factors.emplace_back(device, values);
    }
    parallel::for_each(device, own_part(device, modes),
                       GaussianSum<Real>{.table = table.data(),
                                         .factors = {factors[0].data(), factors[1].data(), factors[2].data()},
                                         .terms = static_cast<int>(gaussians.size())});
    device.synchronize();
}

template <class Real>
void fill_unpadded(Buffer<Real>& table, const CoulombModes& modes) {
    parallel::for_each(
        table.device(), own_part(table.device(), modes),
        CutCoulomb<Real>{.table = table.data(),
                         .x_length = modes.length[0],
                         .step = {modes.step[0], modes.step[1], modes.step[2]},
                         .radius = modes.boundary == DipolarBoundary::sphere ? cut_radius(modes.grid) : 0});
}

}  // namespace

CoulombModes::CoulombModes(const Grid& of, DipolarBoundary kind)
    : grid(of),
      boundary(kind),
      padded(kind == DipolarBoundary::free   ? Padding{true, true, true}
             : kind == DipolarBoundary::tube ? Padding{true, true, false}
                                             : Padding{}),
      x_shift(padded[0] ? 0.25 : 0) {
    for (int a = 0; a < 3; ++a) {
        const int factor = a > 0 && padded[a] ? 2 : 1;
        length[a] = factor * static_cast<int>(grid.axes[a].points);
        step[a] = 2 * pi / (factor * grid.axes[a].period());
    }
}

std::vector<double> CoulombModes::wave_numbers(int axis) const {
    std::vector<double> k(table_shape()[axis]);
    for (int m = 0; m < std::ssize(k); ++m)
        k[m] = step[axis] * (axis == 0 ? fft::mode_number(m, length[0]) + x_shift : m);
    return k;
}

template <class Real>
Buffer<Real> tabulate_coulomb(const Device& device, const CoulombModes& modes) {
    Buffer<Real> table(device, volume(own_part(device, modes).shape));
    if (modes.padded[0]) {
        fill_open(table, modes);
    } else {
        fill_unpadded(table, modes);
    }
    return table;
}

template Buffer<float> tabulate_coulomb(const Device&, const CoulombModes&);
template Buffer<double> tabulate_coulomb(const Device&, const CoulombModes&);

}  // namespace undula::gpe
