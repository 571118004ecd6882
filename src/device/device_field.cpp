#include "device/device_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

namespace undula {
namespace {

constexpr int threads_per_block = 256;
constexpr int points_per_thread = 8;

/// Each thread takes a few points along x, so that the compiler computes the rest of the formula once.
constexpr const char* sampling_kernel = R"(
using Index = long long;

extern "C" __global__ void kernel({0}* values, const double* xs, const double* ys, const double* zs,
                                  Index nx, Index ny, Index nz, double t) {{
    const Index thread = Index{{blockIdx.x}} * blockDim.x + threadIdx.x;
    const Index first = thread / (ny * nz) * {1};
    const Index within = thread % (ny * nz);
    const double y = ys[within / nz];
    const double z = zs[within % nz];
    #pragma unroll 1
    for (Index i = first; i < min(first + {1}, nx); ++i) {{
        const double x = xs[i];
        const double other = values[i * ny * nz + within];
        {2}
        values[i * ny * nz + within] = v{3};
    }}
}}
)";

template <class Real>
void read_into(Real* to, const Field& field, const IndexBox& box, double t, int threads) {
    field.read_finite<Real>(box, t, threads,
                            [&](const FieldRun& run) { std::copy_n(run.re, run.count, to + run.offset); });
}

template <class Real>
void read_into(Complex<Real>* to, const Field& field, const IndexBox& box, double t, int threads) {
    field.read_finite<Real>(box, t, threads, [&](const FieldRun& run) {
        for (Index n = 0; n < run.count; ++n) to[run.offset + n] = rounded<Real>(run[n]);
    });
}

}  // namespace

template <class T>
void upload(const Field& field, const IndexBox& box, double t, Buffer<T>& buffer, Index first) {
    const Device& device = buffer.device();
    std::vector<T> staged;
    for (const Slab& slab : slabs_in(box)) {
        if (device.gpu()) staged.resize(slab.size());
        read_into(device.gpu() ? staged.data() : buffer.data() + first + slab.offset, field, slab.box, t,
                  device.threads());
        if (device.gpu()) buffer.write(first + slab.offset, staged);
    }
}

std::string sampling_kernel_source(const Formula& formula, const char* real) {
    const std::array<std::string, 5> variables{"x", "y", "z", "t", "other"};
    const Expression& expression = formula.expression();
    return fmt::format(sampling_kernel, real, points_per_thread, print_cuda(expression, variables),
                       expression.real);
}

template <class Real>
Sampler<Real>::Sampler(const Device& device, const Grid& grid, const IndexBox& box, const Formula& formula)
    : device_(device),
      field_(grid, "", formula),
      box_(box),
      reads_values_(formula.depends_on(FormulaField::other)) {
    if (!device.gpu()) return;
    kernel_ = &device.gpu()->kernel(
        sampling_kernel_source(formula, std::is_same_v<Real, float> ? "float" : "double"));
    for (const Axis& axis : grid.axes) nodes_.emplace_back(device, axis.nodes());
}

template <class Real>
void Sampler<Real>::sample(double t, Real* values) const {
    const auto [nx, ny, nz] = box_.shape;
    if (kernel_) {
        const Index threads = ceil_div<Index>(nx, points_per_thread) * ny * nz;
        (*kernel_)({.blocks = ceil_div<Index>(threads, threads_per_block), .threads = threads_per_block},
                   values, nodes_[0].data() + box_.first[0], nodes_[1].data() + box_.first[1],
                   nodes_[2].data() + box_.first[2], nx, ny, nz, t);
        return;
    }
    const auto supply = [&](Index offset, Index count, double* to) {
        std::copy_n(values + offset, count, to);
    };
    field_.read(
        box_, t, device_.threads(),
        [&](const FieldRun& run) { std::copy_n(run.re, run.count, values + run.offset); },
        reads_values_ ? supply : FormulaField::Supplier());
}

template <class Real>
DeviceField<Real>::DeviceField(const Device& device, FieldPointer field, const IndexBox& box, double t,
                               const DeviceField* earlier)
    : field_(std::move(field)), box_(box), values_(device, field_ ? volume(box.shape) : 0), time_(t) {
    if (!field_) return;
    if (earlier && earlier->field_ == field_) {
        device.copy(values_.data(), earlier->values_.data(), values_.size() * sizeof(Real));
        time_ = earlier->time_;
    } else {
        upload(*field_, box, t, values_);
    }
    if (const Formula* formula = field_->moving_formula())
        sampler_.emplace(device, field_->grid(), box, *formula);
}

template <class Real>
const Real* DeviceField<Real>::at(double t) {
    if (!field_ || !field_->moves() || t == time_) return values_.data();
    time_ = NAN;  // in case a function throws
    if (sampler_) {
        sampler_->sample(t, values_.data());
    } else {
        std::vector<Real> staged(values_.device().gpu() ? values_.size() : 0);
        Real* const to = staged.empty() ? values_.data() : staged.data();
        field_->read(box_, t, values_.device().threads(),
                     [&](const FieldRun& run) { std::copy_n(run.re, run.count, to + run.offset); });
        values_.write(0, staged);
    }
    time_ = t;
    return values_.data();
}

template void upload(const Field&, const IndexBox&, double, Buffer<Complex<float>>&, Index);
template void upload(const Field&, const IndexBox&, double, Buffer<Complex<double>>&, Index);
template class Sampler<float>;
template class Sampler<double>;
template class DeviceField<float>;
template class DeviceField<double>;

}  // namespace undula
