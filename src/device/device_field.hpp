// A case's fields in a device's memory.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "core/field.hpp"
#include "device/buffer.hpp"

namespace undula {

template <class Real>
void write_complex(Buffer<Complex<Real>>& buffer, Index first, std::span<const std::complex<double>> values) {
    std::vector<Complex<Real>> rounded(values.size());
    for (std::size_t n = 0; n < values.size(); ++n) {
        rounded[n] = {static_cast<Real>(values[n].real()), static_cast<Real>(values[n].imag())};
    }
    buffer.write(first, rounded);
}

/// Fills `buffer` with `field` at t = 0. Throws InputError if a value is not finite.
template <class Real>
void upload(const Field& field, Buffer<Complex<Real>>& buffer) {
    for (const Slab& slab : slabs(field.grid().shape())) {
        write_complex(buffer, slab.offset, field.values<Real>(slab, buffer.device().threads()));
    }
}

/// A real field that follows the clock. A formula that moves is computed on the device itself.
template <class Real>
class DeviceField {
public:
    /// `field` may be null. Throws InputError if a value at t = 0 is not finite.
    /// If `earlier` holds the same field, its values are taken over: their source may have changed since.
    DeviceField(const Device& device, FieldPointer field, const DeviceField* earlier = nullptr);

    /// The values at time `t`, or null if there is no field.
    const Real* at(double t);

private:
    FieldPointer field_;
    Buffer<Real> values_;
    std::vector<Buffer<double>> nodes_;  ///< On a GPU, the same bits as the host has.
    gpu::Kernel* kernel_ = nullptr;
    double time_ = 0;
};

/// The GPU kernel that samples a formula in x, y, z and t into an array of `real` ("float" or "double").
std::string sampling_kernel_source(const Formula& formula, const char* real);

}  // namespace undula
