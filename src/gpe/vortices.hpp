// Finds vortices by the winding of the phase, where there is enough density for the phase to mean something.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/grid.hpp"
#include "device/host_buffer.hpp"
#include "gpe/state.hpp"
#include "gpe/vortex_cells.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// The device reduces a plane to half a byte a cell, which is all that the host reads of it.
template <class Real>
class VortexFinder {
public:
    VortexFinder(const Device& device, const Grid& grid);

    /// Those of every component, in 3D in the middle plane of z. The first rank gets them.
    std::vector<Vortex> find(const State<Real>& psi);

private:
    std::vector<Vortex> find_in(PlaneRows<Real> plane);
    void fetch_neighbours(PlaneRows<Real>& plane);
    std::span<const std::uint64_t> mark_cells(const PlaneRows<Real>& plane);
    void locate(const PlaneRows<Real>& plane, std::vector<CellCore>& cores);

    Device device_;
    Axis x_;
    Axis y_;
    Share own_;
    Buffer<Complex<Real>> neighbours_;
    Buffer<std::uint64_t> marks_;
    HostBuffer host_marks_;
    Buffer<CellCore> cores_;
};

}  // namespace undula::gpe
