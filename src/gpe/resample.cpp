#include "gpe/resample.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "device/buffer.hpp"
#include "parallel/domain.hpp"
#include "parallel/transpose.hpp"

namespace undula::gpe {
namespace {

/// An axis of up to this many points is interpolated exactly, from all of them. A longer one takes as many
/// neighbours under a window, which is good to round-off for wave numbers up to 0.9 of the highest.
constexpr Index widest = 256;
constexpr Index nodes_at_once = 4096;

/// The weight of a point `distance` spacings away, on an axis of `length` points.
double weight_at(double distance, Index length) {
    const double sine = cis_pi(distance).im;
    if (length > widest) {  // the exponential of a semicircle, after Barnett, Magland and af Klinteberg
        const double reach = 2 * distance / widest;
        return sine / (pi * distance) * std::exp(36 * (std::sqrt(1 - reach * reach) - 1));
    }
    const Complex<double> turn = cis_pi(distance / static_cast<double>(length));
    return sine * (length % 2 == 0 ? turn.re : 1) / (static_cast<double>(length) * turn.im);
}

Taps taps_at(double x, const Axis& axis, std::span<double> weights) {
    constexpr double rounding = 1e-9;
    const double place = (x - axis.lower) / axis.spacing();
    if (place < -rounding || place > static_cast<double>(axis.points) - rounding) return {};
    if (std::abs(place - std::round(place)) <= rounding) {
        weights[0] = 1;
        return {.first = static_cast<int>(std::lround(place) % axis.points), .count = 1};
    }
    const Index count = std::ssize(weights);
    const Index first = static_cast<Index>(place) + 1 - count / 2;
    for (Index n = 0; n < count; ++n)
        weights[n] = weight_at(place - static_cast<double>(first + n), axis.points);
    return {.first = static_cast<int>((first + axis.points) % axis.points), .count = static_cast<int>(count)};
}

template <class Real>
void interpolate(const Device& device, const Complex<Real>* from, const Shape& shape, int axis,
                 const Axis& old, Complex<Real>* to, const Axis& wanted) {
    const Index width = std::min(old.points, widest);
    Index inner = 1;
    for (int a = axis + 1; a < 3; ++a) inner *= shape[a];

    for (Index first = 0; first < wanted.points; first += nodes_at_once) {
        const Index count = std::min(nodes_at_once, wanted.points - first);
        std::vector<Taps> taps(count);
        std::vector<double> weights(count * width);
        parallel_for(threads_for(count * width, device.threads()), count, [&](Index n, int) {
            taps[n] = taps_at(wanted.node(first + n), old, std::span(weights).subspan(n * width, width));
        });
        const Buffer<Taps> own_taps(device, taps);
        const Buffer<double> own_weights(device, weights);
        for_each(device, {volume(shape) / old.points / inner, count, inner},
                 Interpolate<Real>{.from = from,
                                   .to = to + first * inner,
                                   .from_length = static_cast<int>(old.points),
                                   .to_length = static_cast<int>(wanted.points),
                                   .inner = inner,
                                   .taps = own_taps.data(),
                                   .weights = own_weights.data(),
                                   .width = static_cast<int>(width)});
        device.synchronize();
    }
}

template <class Real>
void resample_along(const Device& device, const Complex<Real>* from, const Grid& grid, int axis,
                    Complex<Real>* to, const Grid& next) {
    const Team& team = device.team();
    const bool turns = axis == 0 && team.is_shared();
    const Shape shape = parallel::part_of(grid.shape(), turns ? 1 : 0, team).shape;
    if (!turns) return interpolate(device, from, shape, axis, grid.axes[axis], to, next.axes[axis]);
    const Buffer<Complex<Real>> before(device, volume(shape));
    const Buffer<Complex<Real>> after(device, volume(parallel::part_of(next.shape(), 1, team).shape));
    parallel::Transposer(device, grid.shape(), 1).turn(from, before.data());
    interpolate(device, before.data(), shape, axis, grid.axes[axis], after.data(), next.axes[axis]);
    parallel::Transposer(device, next.shape(), 1).turn_back(after.data(), to);
}

}  // namespace

template <class Real>
void resample(const Device& device, const Complex<Real>* from, const Grid& old_grid, Complex<Real>* to,
              const Grid& new_grid) {
    // Axes that shrink go first, so that no grid on the way is larger than both ends.
    std::vector<int> axes;
    for (const bool shrinking : {true, false}) {
        for (int a = 0; a < old_grid.rank; ++a) {
            if ((new_grid.axes[a].points < old_grid.axes[a].points) == shrinking) axes.push_back(a);
        }
    }
    Grid grid = old_grid;
    Buffer<Complex<Real>> held(device, 0);
    for (const int axis : axes) {
        Grid next = grid;
        next.axes[axis] = new_grid.axes[axis];
        Buffer<Complex<Real>> result(
            device, axis == axes.back() ? 0 : parallel::home_of(next.shape(), device.team()).size());
        resample_along(device, from, grid, axis, result.data() ? result.data() : to, next);
        held = std::move(result);
        from = held.data();
        grid = next;
    }
}

template void resample(const Device&, const Complex<float>*, const Grid&, Complex<float>*, const Grid&);
template void resample(const Device&, const Complex<double>*, const Grid&, Complex<double>*, const Grid&);

}  // namespace undula::gpe
