#include "gpe/images.hpp"

#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "device/device_field.hpp"
#include "fft/line_grid.hpp"
#include "gpe/derivative_passes.hpp"
#include "gpe/projections.hpp"
#include "gpe/vortices.hpp"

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

template <class Real>
Image image_of(Buffer<Complex<Real>> values) {
    return [held = std::make_shared<Buffer<Complex<Real>>>(std::move(values))](const Slab& slab) {
        return read_complex(*held, slab.offset, slab.size());
    };
}

template <class Real>
Image column_density(const State<Real>& psi, int axis) {
    const Axis& along = psi.grid().axes[axis];
    Index inner = 1;
    for (int a = axis + 1; a < 3; ++a) inner *= psi.grid().axes[a].points;
    Buffer<Complex<Real>> column(psi.device(), psi.values().size() / along.points);
    for_each(psi.device(), {1, column.size() / inner, inner},
             ColumnSum<Real>{psi[0], static_cast<int>(along.points), inner, along.spacing(), column.data()});
    psi.device().synchronize();
    return image_of(std::move(column));
}

/// Its integral over the wave numbers is the mass.
template <class Real>
Image momentum_density(const State<Real>& psi) {
    const Grid& grid = psi.grid();
    const auto [nx, ny, nz] = grid.shape();
    fft::LineGrid<Real> lines(psi.device(), grid.shape(), grid.rank);
    State<Real> spectrum(psi.device(), grid, 1);
    Buffer<Complex<Real>> power(psi.device(), psi.values().size());
    for (int j = 0; j < psi.count(); ++j) {
        spectrum.copy_from(psi[j]);
        for (int axis = 0; axis < grid.rank; ++axis)
            lines.run(axis, SpectralPass<Real>{.field = lines.view(axis, spectrum[0]), .forward = true});
        for_each(
            psi.device(), grid.shape(),
            CentredPower<Real>{.spectrum = spectrum[0],
                               .points = {static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)},
                               .factor = std::pow(grid.cell_volume(), 2) / std::pow(2 * pi, grid.rank),
                               .power = power.data() + j * grid.size()});
    }
    psi.device().synchronize();
    return image_of(std::move(power));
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
    return [&psi, field](const Slab& slab) {
        std::vector<std::complex<double>> values = read_complex(psi.values(), slab.offset, slab.size());
        if (field == FrameField::density) {
            for (auto& value : values) value = value.real() * value.real() + value.imag() * value.imag();
        }
        return values;
    };
}

template <class Real>
std::vector<Vortex> vortices_of(const State<Real>& psi) {
    if (psi.grid().rank < 2) return {};
    const auto& [x, y, z] = psi.grid().axes;
    const Index size = x.points * y.points;
    const Buffer<Complex<Real>> middle(psi.device(), z.points > 1 ? size : 0);
    std::vector<Vortex> all;
    for (int j = 0; j < psi.count(); ++j) {
        if (middle.data())
            for_each(psi.device(), {x.points, y.points, 1},
                     Slice<Real>{psi[j] + z.points / 2, z.points, middle.data()});
        const auto plane =
            middle.data() ? read_complex(middle, 0, size) : read_complex(psi.values(), j * size, size);
        for (Vortex vortex : find_vortices(plane, x, y)) {
            vortex.component = j;
            all.push_back(vortex);
        }
    }
    return all;
}

template Image image_of(const State<float>&, FrameField, const Grid&, const Listener&);
template Image image_of(const State<double>&, FrameField, const Grid&, const Listener&);
template std::vector<Vortex> vortices_of(const State<float>&);
template std::vector<Vortex> vortices_of(const State<double>&);

}  // namespace undula::gpe
