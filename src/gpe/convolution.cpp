#include "gpe/convolution.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "device/device_field.hpp"
#include "device/for_each.hpp"
#include "fft/roots.hpp"
#include "gpe/convolution_passes.hpp"
#include "gpe/coulomb.hpp"
#include "gpe/pointwise.hpp"

namespace undula::gpe {
namespace {

/// exp(-2 pi i j/period) for j below `count`.
template <class Real>
std::vector<Complex<Real>> roots(Index count, Index period) {
    std::vector<Complex<Real>> values(count);
    for (Index j = 0; j < count; ++j) values[j] = fft::root_of_unity<Real>(j, period);
    return values;
}

/// The arrays and passes of a convolution, whatever its kernel.
template <class Multiplier>
class Pipeline : public Convolution<typename Multiplier::Real> {
    using Real = typename Multiplier::Real;

public:
    DensitySpectrum<Real> spectrum() const final {
        return {lines_->view(0, even_.data()), twists_[0].data()};
    }

protected:
    Pipeline(fft::LineGrid<Real>& lines, int rank, const Padding& padded)
        : lines_(&lines),
          rank_(rank),
          even_(lines.device(), volume(lines.shape())),
          odd_(lines.device(), padded[1] && rank == 3 ? lines.scratch_size() : 0) {
        const Shape& shape = lines.shape();
        twists_.emplace_back(lines.device(), roots<Real>(shape[0], padded[0] ? 4 * shape[0] : 1));
        for (const int a : {1, 2})
            twists_.emplace_back(lines.device(), roots<Real>(padded[a] ? shape[a] : 0, 2 * shape[a]));
        if (rank > 1) lines.template prepare<MultiplyPass<Multiplier>>(rank - 1);
        if (rank == 3) lines.template prepare<SplitPass<Real>>(1);
        if (rank == 3) lines.template prepare<JoinPass<Real>>(1);
    }

    const fft::LineGrid<Real>& lines() const { return *lines_; }

    /// For two or three axes.
    void convolve_planes(const Multiplier& multiplier) {
        const int last = rank_ - 1;
        const HalfTurn<Real> along_y{twists_[1].data()};
        const HalfTurn<Real> along_last{twists_[last].data()};
        lines_->by_planes([&](const std::optional<fft::Planes>& planes) {
            const auto even = [&](int axis) { return lines_->view(axis, even_.data()); };
            const auto odd = [&](int axis) { return lines_->scratch_view(axis, odd_.data(), planes); };
            if (rank_ == 3) lines_->run(1, SplitPass<Real>{even(1), odd(1), along_y}, planes);
            lines_->run(last, MultiplyPass<Multiplier>{even(last), along_last, multiplier, 0}, planes);
            if (odd_.data())
                lines_->run(last, MultiplyPass<Multiplier>{odd(last), along_last, multiplier, 1}, planes);
            if (rank_ == 3) lines_->run(1, JoinPass<Real>{even(1), odd(1), along_y}, planes);
        });
    }

private:
    fft::LineGrid<Real>* lines_;
    int rank_;
    Buffer<Complex<Real>> even_;
    Buffer<Complex<Real>> odd_;  ///< The odd modes along y.
    std::vector<Buffer<Complex<Real>>> twists_;
};

template <class Real>
class DipolarConvolution final : public Pipeline<DipolarMultiplier<Real>> {
public:
    DipolarConvolution(fft::LineGrid<Real>& lines, const Grid& grid, Dipolar term)
        : Pipeline<DipolarMultiplier<Real>>(lines, grid.rank, CoulombModes(grid, term.boundary).padded),
          term_(std::move(term)),
          modes_(grid, term_.boundary),
          coulomb_(tabulate_coulomb<Real>(lines.device(), modes_)) {}

    void convolve(double t) override {
        const auto in_roles = [&](const std::array<double, 3>& values, double factor) {
            const Across<double> v = this->lines().arrange(2, values);
            return Across<Real>{static_cast<Real>(factor * v.along), static_cast<Real>(factor * v.major),
                                static_cast<Real>(factor * v.minor)};
        };
        const auto [nx, ny, nz] = modes_.length;
        this->convolve_planes({.coulomb = coulomb_.data(),
                               .padding = {modes_.padded[2] ? 2 : 1, 1, modes_.padded[1] ? 2 : 1},
                               .length = {nz, nx, ny},
                               .step = in_roles(modes_.step, 1),
                               .x_shift = static_cast<Real>(modes_.x_shift),
                               .dipole = in_roles(term_.direction(t), std::numbers::sqrt3),
                               .strength = static_cast<Real>(term_.strength.at(t) / nx / ny / nz)});
    }

private:
    Dipolar term_;
    CoulombModes modes_;
    Buffer<Real> coulomb_;
};

Shape padded_shape(const Grid& grid) {
    Shape shape = offsets(grid).shape();
    shape[0] /= 2;
    return shape;
}

/// The transform of the kernel's samples: folded and twisted along x, in wrap-around order along y and z.
template <class Real>
Buffer<Complex<Real>> transform_kernel(const Device& device, const Grid& grid, const Field& kernel) {
    const Shape shape = padded_shape(grid);
    const auto [nx, ny, nz] = shape;
    fft::LineGrid<Real> lines(device, shape, grid.rank);
    for (int axis = 0; axis < grid.rank; ++axis) lines.template prepare<SplitPass<Real>>(axis);

    const double weight = grid.cell_volume() / static_cast<double>(volume(shape));
    Buffer<Complex<Real>> table(device, volume(shape));
    for (const Slab& slab : slabs(shape)) {
        Slab ahead = slab;
        ahead.box.first[0] += nx;
        ahead.offset += volume(shape);
        const auto negative = kernel.values<Real>(slab, device.threads());
        const auto positive = kernel.values<Real>(ahead, device.threads());
        std::vector<std::complex<double>> folded(slab.size());
        for (Index x = 0; x < slab.box.shape[0]; ++x) {
            const auto twist = fft::root_of_unity<double>(slab.box.first[0] + x, 4 * nx);
            for (Index y = 0; y < ny; ++y) {
                for (Index z = 0; z < nz; ++z) {
                    const Index from =
                        (x * ny + (y + ny / 2) % ny) * nz + (z < nz / 2 ? z + nz / 2 : z - nz / 2);
                    const auto value =
                        scaled(twist * Complex<double>{positive[from].real(), negative[from].real()}, weight);
                    folded[(x * ny + y) * nz + z] = {value.re, value.im};
                }
            }
        }
        write_complex(table, slab.offset, folded);
    }
    for (int axis = 0; axis < grid.rank; ++axis)
        lines.run(axis, SplitPass<Real>{lines.view(axis, table.data())});
    device.synchronize();  // before the twiddles of `lines` go
    return table;
}

template <class Real>
class NonlocalConvolution final : public Pipeline<TableMultiplier<Real>> {
public:
    NonlocalConvolution(fft::LineGrid<Real>& lines, const Grid& grid, const Nonlocal& term)
        : Pipeline<TableMultiplier<Real>>(lines, grid.rank, {true, true, true}),
          grid_(grid),
          strength_(term.strength),
          table_(transform_kernel<Real>(lines.device(), grid, *term.kernel)) {}

    void convolve(double t) override {
        const auto strength = static_cast<Real>(strength_.at(t));
        if (grid_.rank == 1) {
            for_each(table_.device(), grid_.shape(),
                     Product<Real>{this->spectrum().modes.data, table_.data(), {strength, 0}});
            return;
        }
        const auto [nx, ny, nz] = padded_shape(grid_);
        const Across<Index> strides = this->lines().template arrange<Index>(grid_.rank - 1, {ny * nz, nz, 1});
        this->convolve_planes({.table = {table_.data(), strides},
                               .minor_padding = grid_.rank == 3 ? 2 : 1,
                               .strength = strength});
    }

private:
    Grid grid_;
    Parameter strength_;
    Buffer<Complex<Real>> table_;
};

}  // namespace

template <class Real>
std::unique_ptr<Convolution<Real>> make_convolution(fft::LineGrid<Real>& lines, const Grid& grid,
                                                    const Dipolar& term) {
    return std::make_unique<DipolarConvolution<Real>>(lines, grid, term);
}

template <class Real>
std::unique_ptr<Convolution<Real>> make_convolution(fft::LineGrid<Real>& lines, const Grid& grid,
                                                    const Nonlocal& term) {
    return std::make_unique<NonlocalConvolution<Real>>(lines, grid, term);
}

double convolution_values(const Grid& grid, const Model& model, bool on_gpu, int threads) {
    const Shape shape = grid.shape();
    const auto even = static_cast<double>(grid.size());
    const auto odd = static_cast<double>(
        grid.rank == 3 ? fft::planes_at_once(shape, grid.rank, on_gpu, threads) * shape[1] * shape[2] : 0);
    double values = 0;
    if (model.dipolar) {
        const CoulombModes modes(grid, model.dipolar->boundary);
        values += even + (modes.padded[1] ? odd : 0) + static_cast<double>(volume(modes.table_shape())) / 2;
    }
    if (model.nonlocal) {
        const Shape padded = padded_shape(grid);
        values += even + odd + static_cast<double>(volume(padded)) +
                  fft::workspace_values(padded, grid.rank, on_gpu, threads);
    }
    return values;
}

template std::unique_ptr<Convolution<float>> make_convolution(fft::LineGrid<float>&, const Grid&,
                                                              const Dipolar&);
template std::unique_ptr<Convolution<double>> make_convolution(fft::LineGrid<double>&, const Grid&,
                                                               const Dipolar&);
template std::unique_ptr<Convolution<float>> make_convolution(fft::LineGrid<float>&, const Grid&,
                                                              const Nonlocal&);
template std::unique_ptr<Convolution<double>> make_convolution(fft::LineGrid<double>&, const Grid&,
                                                               const Nonlocal&);

}  // namespace undula::gpe
