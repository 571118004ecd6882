// A case's fields in a device's memory.
#pragma once

#include <algorithm>
#include <complex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "core/field.hpp"
#include "device/buffer.hpp"

namespace undula {

template <class Real>
Complex<Real> rounded(std::complex<double> value) {
    return {static_cast<Real>(value.real()), static_cast<Real>(value.imag())};
}

template <class Real>
std::vector<std::complex<double>> read_complex(const Buffer<Complex<Real>>& buffer, Index first,
                                               Index count) {
    std::vector<std::complex<double>> values(count);
    std::ranges::transform(buffer.read(first, count), values.begin(),
                           [](const Complex<Real>& v) { return std::complex<double>(v.re, v.im); });
    return values;
}

/// Fills `buffer` from `first` on with a box of `field`, or with its real part. Throws InputError if a value
/// is not finite.
template <class T>
void upload(const Field& field, const IndexBox& box, double t, Buffer<T>& buffer, Index first = 0);

/// Computes a real formula at every point in a box of a grid, on the device itself.
template <class Real>
class Sampler {
public:
    Sampler(const Device& device, const Grid& grid, const IndexBox& box, const Formula& formula);

    /// Where the formula has FormulaField::other, it sees what `values` held before.
    void sample(double t, Real* values) const;

private:
    Device device_;
    FormulaField field_;
    IndexBox box_;
    bool reads_values_;
    std::vector<Buffer<double>> nodes_;  ///< On a GPU, the same bits as the host has.
    gpu::Kernel* kernel_ = nullptr;
};

/// A box of a real field that follows the clock. A formula that moves is computed on the device itself.
template <class Real>
class DeviceField {
public:
    /// `field` may be null. Throws InputError if a value at time `t` is not finite.
    /// If `earlier` holds the same field, its values are taken over: their source may have changed since.
    DeviceField(const Device& device, FieldPointer field, const IndexBox& box, double t = 0,
                const DeviceField* earlier = nullptr);

    /// The values at time `t`, or null if there is no field.
    const Real* at(double t);

private:
    FieldPointer field_;
    IndexBox box_;
    Buffer<Real> values_;
    std::optional<Sampler<Real>> sampler_;
    double time_;
};

/// The GPU kernel that samples a formula in x, y, z and t into an array of `real` ("float" or "double").
std::string sampling_kernel_source(const Formula& formula, const char* real);

}  // namespace undula
