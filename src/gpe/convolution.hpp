// The long-range terms: Phi = strength (U * rho).
//
// A convolution in free space is a cyclic one on a grid padded with zeros to twice the length. Along x
// the density is real, and one complex transform of rho exp(-i pi j/(2 N)) holds as much as a real one of
// twice the length: it gives the linear convolution as its real part and the wrapped-around terms as its
// imaginary part (Crandall and Fagin's right-angle convolution). Each x mode is then a problem of its
// own in y and z; see convolution_passes.hpp. That is 5 passes, and about 250 bytes a point in f64.
#pragma once

#include <memory>

#include "device/buffer.hpp"
#include "fft/slab_grid.hpp"
#include "gpe/model.hpp"
#include "gpe/passes.hpp"

namespace undula::gpe {

template <class Real>
class Convolution {
public:
    virtual ~Convolution() = default;

    /// Where the first pass along x leaves the density, and the last one finds Phi. It is turned.
    virtual DensitySpectrum<Real> spectrum() const = 0;
    /// The passes in between.
    virtual void convolve(double t) = 0;
};

template <class Real>
std::unique_ptr<Convolution<Real>> make_convolution(fft::SlabGrid<Real>& slabs, const Grid& grid,
                                                    const Dipolar& term);

template <class Real>
std::unique_ptr<Convolution<Real>> make_convolution(fft::SlabGrid<Real>& slabs, const Grid& grid,
                                                    const Nonlocal& term);

/// The memory of the model's convolutions on each of so many ranks, in complex values.
double convolution_values(const Grid& grid, const Model& model, bool on_gpu, int threads, int ranks);

}  // namespace undula::gpe
