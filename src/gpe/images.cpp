#include "gpe/images.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <memory>

#include "device/device_field.hpp"
#include "fft/slab_grid.hpp"
#include "gpe/derivative_passes.hpp"
#include "gpe/projections.hpp"

namespace undula::gpe {
namespace {

int axis_of(FrameField column) {
    return static_cast<int>(column) - static_cast<int>(FrameField::column_x);
}

Axis wave_numbers(const Axis& axis) {
    const double step = 2 * pi / axis.period();
    const Index negative = axis.points / 2;
    return {.points = axis.points,
            .lower = -step * static_cast<double>(negative),
            .upper = step * static_cast<double>(axis.points - negative)};
}

/// For the first rank: some values of fields that lie one after another, and of whose `size` values each rank
/// holds a share.
template <class Real>
std::vector<std::complex<Real>> collect(const Buffer<Complex<Real>>& fields, Index size, const Share& held,
                                        const Share& wanted) {
    const Team& team = fields.device().team();
    const auto read = [&](Index first, Index count) {
        return download(fields.device(), reinterpret_cast<const std::complex<Real>*>(fields.data()) + first,
                        count);
    };
    if (!team.is_shared()) return read(wanted.first, wanted.count);
    return parallel::collect(team, {wanted.first % size, wanted.count}, held, [&](Index first, Index count) {
        return read(wanted.first / size * held.count + first, count);
    });
}

template <class Real>
std::vector<std::complex<Real>> collect(const State<Real>& psi, const Share& wanted) {
    return collect(psi.values(), psi.grid().size(), {psi.home().offset, psi.home().size()}, wanted);
}

template <class Real>
Image column_density(const State<Real>& psi, int axis) {
    const Shape& shape = psi.home().box.shape;
    Index inner = 1;
    for (int a = axis + 1; a < 3; ++a) inner *= shape[a];
    const auto column =
        std::make_shared<Buffer<Complex<Real>>>(psi.device(), psi.values().size() / shape[axis]);
    const Axis& along = psi.grid().axes[axis];
    for_each(psi.device(), {1, column->size() / inner, inner},
             ColumnSum<Real>{psi[0], static_cast<int>(shape[axis]), inner, along.spacing(), column->data()});
    psi.device().synchronize();
    if (axis > 0 || !psi.device().team().is_shared()) {
        const Share held{psi.home().offset / along.points, psi.home().size() / along.points};
        return [column, held, size = psi.grid().size() / along.points](const Slab& slab) {
            return collect(*column, size, held, {slab.offset, slab.size()});
        };
    }
    return [column](const Slab& slab) {
        std::vector<std::complex<double>> values = read_complex(*column, slab.offset, slab.size());
        column->device().team().add_up({reinterpret_cast<double*>(values.data()), 2 * values.size()});
        return values;
    };
}

/// Its integral over the wave numbers is the mass.
template <class Real>
Image momentum_density(const State<Real>& psi) {
    const Grid& grid = psi.grid();
    const auto [nx, ny, nz] = grid.shape();
    fft::SlabGrid<Real> slabs(psi.device(), grid.shape(), grid.rank);
    State<Real> spectrum(psi.device(), grid, 1);
    const auto power = std::make_shared<State<Real>>(psi.device(), grid, psi.count());
    for (int j = 0; j < psi.count(); ++j) {
        spectrum.copy_from(psi[j]);
        for (int axis = 0; axis < grid.rank; ++axis)
            slabs.run(axis, spectrum[0],
                      [](const auto& field) { return SpectralPass<Real>{.field = field, .forward = true}; });
        for_each(psi.device(), psi.home().box.shape,
                 CentredPower<Real>{.spectrum = spectrum[0],
                                    .points = {static_cast<int>(ny), static_cast<int>(nz)},
                                    .factor = std::pow(grid.cell_volume(), 2) / std::pow(2 * pi, grid.rank),
                                    .power = (*power)[j]});
    }
    psi.device().synchronize();

    // The planes are put in order as they are read.
    return [power, size = grid.size(), shift = (nx + 1) / 2 * ny * nz](const Slab& slab) {
        const Index field = slab.offset / size * size;
        const Index first = (slab.offset + shift) % size;
        const Index count = std::min(slab.size(), size - first);
        std::vector<std::complex<Real>> values = collect(*power, {field + first, count});
        std::ranges::copy(collect(*power, {field, slab.size() - count}), std::back_inserter(values));
        return values;
    };
}

}  // namespace

io::FieldLayout layout_of(FrameField field, const Grid& grid, int components, const Units& units) {
    const auto length_to = [&](double power) { return fmt::format("{}^{:g}", units.length, power); };
    io::FieldLayout layout{.name = frame_field_names[static_cast<int>(field)],
                           .unit = length_to(field == FrameField::psi ? -0.5 * grid.rank : -grid.rank),
                           .complex = field == FrameField::psi,
                           .components = components};
    if (field == FrameField::psi || field == FrameField::density) return layout;
    const bool is_momentum = field == FrameField::momentum_density;
    layout.unit = length_to(is_momentum ? grid.rank : 1 - grid.rank);
    for (int a = 0; a < grid.rank; ++a) {
        if (is_momentum) {
            layout.axes.push_back(
                {fmt::format("k{}", axis_names[a]), length_to(-1), wave_numbers(grid.axes[a])});
        } else if (a != axis_of(field)) {
            layout.axes.push_back({axis_names[a], units.length, grid.axes[a]});
        }
    }
    return layout;
}

template <class Real>
Image image_of(const State<Real>& psi, FrameField field, const Grid& grid, const Listener& listener) {
    if (psi.grid() != grid) {
        const auto moved = std::make_shared<State<Real>>(psi.device(), grid, psi.count());
        moved->assign(psi);
        compare_masses(psi.mass(), moved->mass(), "the last stage's, which earlier frames are stored on",
                       listener);
        return [moved, image = image_of(*moved, field, grid, listener)](const Slab& slab) {
            return image(slab);
        };
    }
    if (field == FrameField::momentum_density) return momentum_density(psi);
    if (field != FrameField::psi && field != FrameField::density) return column_density(psi, axis_of(field));
    psi.device().await(gpu::Queue::download, psi.device().mark(gpu::Queue::work));
    return [&psi, field](const Slab& slab) -> io::Numbers {
        std::vector<std::complex<Real>> values = collect(psi, {slab.offset, slab.size()});
        if (field == FrameField::psi) return values;
        std::vector<Real> rho(values.size());
        std::ranges::transform(values, rho.begin(), [](const std::complex<Real>& value) {
            return static_cast<Real>(density(Complex<Real>{value.real(), value.imag()}));
        });
        return rho;
    };
}

template Image image_of(const State<float>&, FrameField, const Grid&, const Listener&);
template Image image_of(const State<double>&, FrameField, const Grid&, const Listener&);

}  // namespace undula::gpe
