#include "gpe/vortices.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "device/trace.hpp"
#include "gpe/vortex_patches.hpp"
#include "parallel/domain.hpp"

namespace undula::gpe {

template <class Real>
VortexFinder<Real>::VortexFinder(const Device& device, const Grid& grid)
    : device_(device),
      x_(grid.axes[0]),
      y_(grid.axes[1]),
      own_(device.team().share(x_.points)),
      neighbours_(device, device.team().is_shared() ? 2 * y_.points : 0),
      marks_(device, grid.rank > 1 ? own_.count * mark::count * ceil_div<Index>(y_.points, 64) : 0),
      host_marks_(device, 8 * marks_.size()),
      cores_(device, 0) {}

template <class Real>
std::vector<Vortex> VortexFinder<Real>::find(const State<Real>& psi) {
    if (psi.grid().rank < 2) return {};
    const Trace trace("find vortices");
    const Index nz = psi.grid().axes[2].points;
    std::vector<Vortex> all;
    for (int j = 0; j < psi.count(); ++j) {
        for (Vortex vortex : find_in({psi[j] + nz / 2, nz, own_.count, y_.points, nullptr})) {
            vortex.component = j;
            all.push_back(vortex);
        }
    }
    return all;
}

template <class Real>
std::vector<Vortex> VortexFinder<Real>::find_in(PlaneRows<Real> plane) {
    const Team& team = device_.team();
    if (team.is_shared()) fetch_neighbours(plane);
    Findings own = find_pieces(mark_cells(plane), own_, y_.points, team);
    locate(plane, own.cores);
    std::vector<Vortex> found = join_pieces(
        {team.gather(own.pieces), team.gather(own.seams), team.gather(own.cores), team.gather(own.owners)},
        x_.points, y_.points);

    const auto position = [](double place, const Axis& axis) {
        const auto length = static_cast<double>(axis.points);
        return axis.lower + axis.spacing() * (place - length * std::floor(place / length));
    };
    for (Vortex& vortex : found) {
        vortex.x = position(vortex.x, x_);
        vortex.y = position(vortex.y, y_);
    }
    return found;
}

template <class Real>
void VortexFinder<Real>::fetch_neighbours(PlaneRows<Real>& plane) {
    const Team& team = device_.team();
    for_each(device_, {2, y_.points, 1}, CopyEdgeRows<Real>{plane, neighbours_.data()});
    std::vector<Complex<Real>> edges = neighbours_.read();
    std::vector<Complex<Real>> beyond(edges.size());
    const auto row = [&](auto& rows, Index n) {
        return std::as_writable_bytes(std::span(rows).subspan(n * y_.points, y_.points));
    };
    const int lower = (team.rank() + team.size() - 1) % team.size();
    const int upper = (team.rank() + 1) % team.size();
    team.exchange({{{lower, row(edges, 0)}, {upper, row(edges, 1)}}},
                  {{{upper, row(beyond, 1)}, {lower, row(beyond, 0)}}});
    neighbours_.write(0, beyond);
    plane.neighbours = neighbours_.data();
}

template <class Real>
std::span<const std::uint64_t> VortexFinder<Real>::mark_cells(const PlaneRows<Real>& plane) {
    using Levels = PeakAndNoise<Real>;
    constexpr double faintest = 1e-3;  // of the peak density
    const auto spacing = [](const Axis& axis) { return static_cast<unsigned>(1 + axis.points / 128); };
    const auto levels =
        parallel::reduce(device_, {.shape = {own_.count, y_.points, 1}},
                         Levels{plane, static_cast<int>(own_.first), {spacing(x_), spacing(y_)}});
    const double threshold =
        std::max(faintest * levels[Levels::peak], 2 * levels[Levels::noise] / levels[Levels::samples]);
    const Index bytes = 8 * ceil_div<Index>(y_.points, 64);
    for_each(device_, {own_.count, bytes, 1},
             MarkCells<Real>{plane, threshold, bytes, reinterpret_cast<std::uint8_t*>(marks_.data())});
    device_.copy(host_marks_.data(), marks_.data(), 8 * marks_.size());
    return {reinterpret_cast<const std::uint64_t*>(host_marks_.data()),
            static_cast<std::size_t>(marks_.size())};
}

template <class Real>
void VortexFinder<Real>::locate(const PlaneRows<Real>& plane, std::vector<CellCore>& cores) {
    const Index count = std::ssize(cores);
    if (count == 0) return;
    if (cores_.size() < count) cores_ = {device_, 2 * count};
    cores_.write(0, cores);
    for_each_item(device_, count, LocateCores<Real>{plane, own_.first, cores_.data()}, 300);
    cores = cores_.read(0, count);
}

template class VortexFinder<float>;
template class VortexFinder<double>;

}  // namespace undula::gpe
