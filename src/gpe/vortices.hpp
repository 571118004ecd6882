// Finds vortices by the winding of the phase, where there is enough density for the phase to mean something.
#pragma once

#include <cstdint>
#include <vector>

#include "core/grid.hpp"
#include "device/host_buffer.hpp"
#include "gpe/state.hpp"
#include "gpe/vortex_cells.hpp"
#include "gpe/vortex_patches.hpp"
#include "undula/gpe.hpp"

namespace undula::gpe {

/// The device reduces a plane to half a byte a cell, which is all that the host reads of it.
template <class Real>
class VortexFinder {
public:
    VortexFinder(const Device& device, const Grid& grid, int components);

    /// Those of every component, in 3D in the middle plane of z. The first rank gets them.
    std::vector<Vortex> find(const State<Real>& psi) {
        begin(psi);
        return finish();
    }

    /// The same in parts, between which the device can be given other work that leaves `psi` as it is.
    void begin(const State<Real>& psi);
    /// Does what needs the host alone, if that is still to do.
    void search();
    std::vector<Vortex> finish();

private:
    std::vector<Vortex> vortices_of(int component);
    const Complex<Real>* fetch_neighbours(int component);
    void mark_cells(int component);
    std::uint64_t* marks_of(int component) const;
    void locate(const PlaneRows<Real>& plane, std::vector<CellCore>& cores);

    Device device_;
    Axis x_;
    Axis y_;
    Share own_;
    std::vector<PlaneRows<Real>> planes_;  ///< Of each component, like the neighbours and the host's marks.
    Buffer<Complex<Real>> neighbours_;
    Buffer<std::uint64_t> marks_;
    HostBuffer host_marks_;
    std::vector<Findings> findings_;
    bool is_marked_ = false;
    Buffer<CellCore> cores_;
};

}  // namespace undula::gpe
