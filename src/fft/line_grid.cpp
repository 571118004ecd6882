#include "fft/line_grid.hpp"

#include <algorithm>

namespace undula::fft {

Across<int> roles(int rank, int axis) {
    const int lower = axis == 0 ? 1 : 0;
    const int upper = axis == 2 ? 1 : 2;
    return rank == 3 ? Across<int>{axis, lower, upper} : Across<int>{axis, upper, lower};
}

Lines lines_along(const Shape& shape, int rank, int axis) {
    const Across<int> role = roles(rank, axis);
    return {.length = static_cast<int>(shape[role.along]),
            .first_major = 0,
            .majors = static_cast<int>(shape[role.major]),
            .first_minor = 0,
            .minors = static_cast<int>(shape[role.minor])};
}

Index planes_at_once(const Shape& shape, int rank, bool on_gpu, int threads) {
    // With few planes to a thread, some threads would stand idle for much of the time.
    return !on_gpu && rank == 3 && shape[0] >= Index{4} * threads ? threads : shape[0];
}

double workspace_values(const Shape& shape, int rank, bool on_gpu, int threads) {
    // Slots, tables, and the library's own buffers, which for a prime length are several times the line.
    constexpr double copies = 12;
    double values = 0;
    for (int axis = 0; axis < rank; ++axis) {
        const Lines lines = lines_along(shape, rank, axis);
        const Index at_once = on_gpu ? (is_fused_length(lines.length) ? 1 : lines_per_batch(lines))
                                     : std::min<Index>(Index{lines.majors} * lines.minors, threads);
        values += copies * static_cast<double>(at_once) * lines.length;
    }
    return values;
}

template <class Real>
LineGrid<Real>::LineGrid(const Device& device, const IndexBox& box, int rank, int cut)
    : device_(device), box_(box), rank_(rank), workspaces_(device) {
    for (int axis = 0; axis < rank; ++axis) {
        if (axis == cut) continue;
        const Lines lines = lines_along(shape(), rank, axis);
        const Index stride = view<Real>(axis, nullptr).stride.along;
        if (device.gpu()) {
            on_gpu_[axis].emplace(device, lines, stride == 1);
        } else {
            on_cpu_[axis].emplace(device, lines, stride);
        }
    }
}

template <class Real>
void LineGrid<Real>::by_planes(const std::function<void(const std::optional<Planes>&)>& passes) const {
    if (planes_at_once(shape(), rank_, device_.gpu(), device_.threads()) == shape()[0]) return passes({});
    parallel_for_when_free(
        threads_for(volume(shape()), device_.threads()), shape()[0], [&](Index x, int worker) {
            passes(Planes{.first = static_cast<int>(box_.first[0] + x), .count = 1, .worker = worker});
        });
}

template class LineGrid<float>;
template class LineGrid<double>;

}  // namespace undula::fft
