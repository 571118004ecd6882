#include "gpe/vortices.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "device/trace.hpp"
#include "parallel/domain.hpp"

namespace undula::gpe {

template <class Real>
VortexFinder<Real>::VortexFinder(const Device& device, const Grid& grid, int components)
    : device_(device),
      x_(grid.axes[0]),
      y_(grid.axes[1]),
      own_(device.team().share(x_.points)),
      planes_(grid.rank > 1 ? components : 0),
      neighbours_(device, device.team().is_shared() ? 2 * y_.points * components : 0),
      marks_(device, grid.rank > 1 ? own_.count * mark::count * ceil_div<Index>(y_.points, 64) : 0),
      host_marks_(device, 8 * marks_.size() * components),
      cores_(device, 0) {}

template <class Real>
void VortexFinder<Real>::begin(const State<Real>& psi) {
    const Trace trace("find vortices");
    const Index nz = psi.grid().axes[2].points;
    for (int j = 0; j < std::ssize(planes_); ++j) {
        planes_[j] = {psi[j] + nz / 2, nz, own_.count, y_.points, nullptr};
        if (device_.team().is_shared()) planes_[j].neighbours = fetch_neighbours(j);
        mark_cells(j);
    }
    findings_.clear();
    is_marked_ = true;
}

template <class Real>
void VortexFinder<Real>::search() {
    if (!std::exchange(is_marked_, false)) return;
    const auto words = static_cast<std::size_t>(marks_.size());
    for (int j = 0; j < std::ssize(planes_); ++j)
        findings_.push_back(find_pieces({marks_of(j), words}, own_, y_.points, device_.team()));
}

template <class Real>
std::vector<Vortex> VortexFinder<Real>::finish() {
    const Trace trace("find vortices");
    search();
    std::vector<Vortex> all;
    for (int j = 0; j < std::ssize(planes_); ++j) std::ranges::copy(vortices_of(j), std::back_inserter(all));
    return all;
}

template <class Real>
std::vector<Vortex> VortexFinder<Real>::vortices_of(int component) {
    const Team& team = device_.team();
    Findings& own = findings_[component];
    locate(planes_[component], own.cores);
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
        vortex.component = component;
    }
    return found;
}

template <class Real>
const Complex<Real>* VortexFinder<Real>::fetch_neighbours(int component) {
    const Team& team = device_.team();
    const Index first = 2 * y_.points * component;
    for_each(device_, {2, y_.points, 1}, CopyEdgeRows<Real>{planes_[component], neighbours_.data() + first});
    std::vector<Complex<Real>> edges = neighbours_.read(first, 2 * y_.points);
    std::vector<Complex<Real>> beyond(edges.size());
    const auto row = [&](auto& rows, Index n) {
        return std::as_writable_bytes(std::span(rows).subspan(n * y_.points, y_.points));
    };
    const int lower = (team.rank() + team.size() - 1) % team.size();
    const int upper = (team.rank() + 1) % team.size();
    team.exchange({{{lower, row(edges, 0)}, {upper, row(edges, 1)}}},
                  {{{upper, row(beyond, 1)}, {lower, row(beyond, 0)}}});
    neighbours_.write(first, beyond);
    return neighbours_.data() + first;
}

template <class Real>
void VortexFinder<Real>::mark_cells(int component) {
    const PlaneRows<Real>& plane = planes_[component];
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
    device_.copy(marks_of(component), marks_.data(), 8 * marks_.size());
}

template <class Real>
std::uint64_t* VortexFinder<Real>::marks_of(int component) const {
    return reinterpret_cast<std::uint64_t*>(host_marks_.data()) + component * marks_.size();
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
