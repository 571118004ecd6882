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
class ConvolutionBase : public Convolution<typename Multiplier::Real> {
    using Real = typename Multiplier::Real;

public:
    DensitySpectrum<Real> spectrum() const final {
        return {slabs_->along(0).view(0, (slabs_->is_shared() ? turned_ : even_).data()), twists_[0].data()};
    }

protected:
    ConvolutionBase(fft::SlabGrid<Real>& slabs, const Grid& grid, const Padding& padded)
        : slabs_(&slabs),
          lines_(&slabs.lines(fft::Side::home)),
          rank_(grid.rank),
          even_(lines_->device(), lines_->size()),
          odd_(lines_->device(), padded[1] && rank_ == 3 ? lines_->scratch_size() : 0),
          turned_(lines_->device(), slabs.is_shared() ? slabs.along(0).size() : 0) {
        fft::LineGrid<Real>& lines = *lines_;
        const Shape shape = grid.shape();
        twists_.emplace_back(lines.device(), roots<Real>(shape[0], padded[0] ? 4 * shape[0] : 1));
        for (const int a : {1, 2})
            twists_.emplace_back(lines.device(), roots<Real>(padded[a] ? shape[a] : 0, 2 * shape[a]));
        if (rank_ > 1) lines.template prepare<MultiplyPass<Multiplier>>(rank_ - 1);
        if (rank_ == 3) lines.template prepare<SplitPass<Real>>(1);
        if (rank_ == 3) lines.template prepare<JoinPass<Real>>(1);
    }

    const fft::LineGrid<Real>& lines() const { return *lines_; }

    /// A table that has `plane` entries for each of this rank's x modes, as the modes' own numbers index it.
    template <class T>
    const T* by_x_mode(const Buffer<T>& table, Index plane) const {
        return table.data() - lines_->box().first[0] * plane;
    }

    /// For two or three axes.
    void convolve_planes(const Multiplier& multiplier) {
        const int last = rank_ - 1;
        const HalfTurn<Real> along_y{twists_[1].data()};
        const HalfTurn<Real> along_last{twists_[last].data()};
        if (slabs_->is_shared()) slabs_->transposer().turn_back(turned_.data(), even_.data());
        lines_->by_planes([&](const std::optional<fft::Planes>& planes) {
            const auto even = [&](int axis) { return lines_->view(axis, even_.data()); };
            const auto odd = [&](int axis) { return lines_->scratch_view(axis, odd_.data(), planes); };
            if (rank_ == 3) lines_->run(1, SplitPass<Real>{even(1), odd(1), along_y}, planes);
            lines_->run(last, MultiplyPass<Multiplier>{even(last), along_last, multiplier, 0}, planes);
            if (odd_.data())
                lines_->run(last, MultiplyPass<Multiplier>{odd(last), along_last, multiplier, 1}, planes);
            if (rank_ == 3) lines_->run(1, JoinPass<Real>{even(1), odd(1), along_y}, planes);
        });
        if (slabs_->is_shared()) slabs_->transposer().turn(even_.data(), turned_.data());
    }

private:
    fft::SlabGrid<Real>* slabs_;
    fft::LineGrid<Real>* lines_;
    int rank_;
    Buffer<Complex<Real>> even_;
    Buffer<Complex<Real>> odd_;  ///< The odd modes along y.
    Buffer<Complex<Real>> turned_;
    std::vector<Buffer<Complex<Real>>> twists_;
};

template <class Real>
class DipolarConvolution final : public ConvolutionBase<DipolarMultiplier<Real>> {
public:
    DipolarConvolution(fft::SlabGrid<Real>& slabs, const Grid& grid, Dipolar term)
        : ConvolutionBase<DipolarMultiplier<Real>>(slabs, grid, CoulombModes(grid, term.boundary).padded),
          term_(std::move(term)),
          modes_(grid, term_.boundary),
          coulomb_(tabulate_coulomb<Real>(this->lines().device(), modes_)) {}

    void convolve(double t) override {
        const auto in_roles = [&](const std::array<double, 3>& values, double factor) {
            const Across<double> v = this->lines().arrange(2, values);
            return Across<Real>{static_cast<Real>(factor * v.along), static_cast<Real>(factor * v.major),
                                static_cast<Real>(factor * v.minor)};
        };
        const auto [nx, ny, nz] = modes_.length;
        this->convolve_planes({.coulomb = this->by_x_mode(coulomb_, volume(modes_.table_shape()) / nx),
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

template <class Real>
void fold_plane(const Complex<double>* samples, Complex<Real>* folded, const Shape& shape,
                Complex<double> twist, double weight) {
    const auto [nx, ny, nz] = shape;
    for (Index y = 0; y < ny; ++y) {
        for (Index z = 0; z < nz; ++z) {
            const Index from = (y + ny / 2) % ny * nz + (z < nz / 2 ? z + nz / 2 : z - nz / 2);
            const Complex<double> value = scaled(twist * samples[from], weight);
            folded[y * nz + z] = rounded<Real>({value.re, value.im});
        }
    }
}

/// The transform of the kernel's samples: folded and twisted along x, in wrap-around order along y and z.
template <class Real>
Buffer<Complex<Real>> transform_kernel(const Device& device, const Grid& grid, const Field& kernel) {
    const Shape shape = padded_shape(grid);
    fft::SlabGrid<Real> slabs(device, shape, grid.rank);
    for (int axis = 0; axis < grid.rank; ++axis) slabs.along(axis).template prepare<SplitPass<Real>>(axis);

    const double weight = grid.cell_volume() / static_cast<double>(volume(shape));
    Buffer<Complex<Real>> table(device, slabs.home().size());
    std::vector<Complex<double>> samples;
    std::vector<Complex<Real>> folded;
    const int threads = device.threads();
    for (const Slab& slab : slabs_in(slabs.home().box())) {
        samples.resize(slab.size());
        folded.resize(slab.size());
        IndexBox box = slab.box;
        for (const auto part : {&Complex<double>::im, &Complex<double>::re}) {  // negative x, then positive
            kernel.read_finite<Real>(box, 0, threads, [&](const FieldRun& run) {
                for (Index n = 0; n < run.count; ++n) samples[run.offset + n].*part = run.re[n];
            });
            box.first[0] += shape[0];
        }
        parallel_for(threads_for(slab.size(), threads), box.shape[0], [&](Index x, int) {
            const auto twist = fft::root_of_unity<double>(slab.box.first[0] + x, 4 * shape[0]);
            fold_plane(&samples[x * shape[1] * shape[2]], &folded[x * shape[1] * shape[2]], shape, twist,
                       weight);
        });
        table.write(slab.offset, folded);
    }
    for (int axis = 0; axis < grid.rank; ++axis)
        slabs.run(axis, table.data(), [](const auto& field) { return SplitPass<Real>{field}; });
    device.synchronize();  // before the twiddles of `slabs` go
    return table;
}

template <class Real>
class NonlocalConvolution final : public ConvolutionBase<TableMultiplier<Real>> {
public:
    NonlocalConvolution(fft::SlabGrid<Real>& slabs, const Grid& grid, const Nonlocal& term)
        : ConvolutionBase<TableMultiplier<Real>>(slabs, grid, {true, true, true}),
          grid_(grid),
          strength_(term.strength),
          table_(transform_kernel<Real>(this->lines().device(), grid, *term.kernel)) {}

    void convolve(double t) override {
        const auto strength = static_cast<Real>(strength_.at(t));
        if (grid_.rank == 1) {
            for_each(table_.device(), grid_.shape(),
                     Product<Real>{this->spectrum().modes.data, table_.data(), {strength, 0}});
            return;
        }
        const auto [nx, ny, nz] = padded_shape(grid_);
        const Across<Index> strides = this->lines().template arrange<Index>(grid_.rank - 1, {ny * nz, nz, 1});
        this->convolve_planes({.table = {this->by_x_mode(table_, ny * nz), strides},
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
std::unique_ptr<Convolution<Real>> make_convolution(fft::SlabGrid<Real>& slabs, const Grid& grid,
                                                    const Dipolar& term) {
    return std::make_unique<DipolarConvolution<Real>>(slabs, grid, term);
}

template <class Real>
std::unique_ptr<Convolution<Real>> make_convolution(fft::SlabGrid<Real>& slabs, const Grid& grid,
                                                    const Nonlocal& term) {
    return std::make_unique<NonlocalConvolution<Real>>(slabs, grid, term);
}

double convolution_values(const Grid& grid, const Model& model, bool on_gpu, int threads, int ranks) {
    Shape shape = grid.shape();
    shape[0] = ceil_div<Index>(shape[0], ranks);
    const double share = static_cast<double>(shape[0]) / static_cast<double>(grid.axes[0].points);
    const double copies = ranks > 1 ? 2 : 1;  // one of them turned
    const double even = copies * static_cast<double>(volume(shape));
    const auto odd = static_cast<double>(
        grid.rank == 3 ? fft::planes_at_once(shape, grid.rank, on_gpu, threads) * shape[1] * shape[2] : 0);
    double values = 0;
    if (model.dipolar) {
        const CoulombModes modes(grid, model.dipolar->boundary);
        values +=
            even + (modes.padded[1] ? odd : 0) + share * static_cast<double>(volume(modes.table_shape())) / 2;
    }
    if (model.nonlocal) {
        const Shape padded = padded_shape(grid);
        values += even + odd + (2 * copies - 1) * share * static_cast<double>(volume(padded)) +
                  fft::workspace_values(padded, grid.rank, on_gpu, threads);
    }
    return values;
}

template std::unique_ptr<Convolution<float>> make_convolution(fft::SlabGrid<float>&, const Grid&,
                                                              const Dipolar&);
template std::unique_ptr<Convolution<double>> make_convolution(fft::SlabGrid<double>&, const Grid&,
                                                               const Dipolar&);
template std::unique_ptr<Convolution<float>> make_convolution(fft::SlabGrid<float>&, const Grid&,
                                                              const Nonlocal&);
template std::unique_ptr<Convolution<double>> make_convolution(fft::SlabGrid<double>&, const Grid&,
                                                               const Nonlocal&);

}  // namespace undula::gpe
