#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <variant>

#include "fft/geometry.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/calls.hpp"
#include "undula/fft.hpp"

namespace undula::python {
namespace {

/// A plan of either precision that gives new arrays, on the side where its input lies.
class Transform {
public:
    /// `home` is where the arrays lie.
    Transform(const fft::PlanOptions& options, bool is_single, Device home)
        : shape_(options.shape.begin(), options.shape.end()),
          is_real_(options.real),
          home_(std::move(home)),
          plan_(is_single ? Plans(fft::Plan<float>(options)) : Plans(fft::Plan<double>(options))) {}

    DeviceArray operator()(const Foreign& input, bool inverse) {
        return std::visit([&](auto& plan) { return run(plan, input, inverse); }, plan_);
    }

private:
    using Plans = std::variant<fft::Plan<float>, fft::Plan<double>>;

    template <class Real>
    DeviceArray run(fft::Plan<Real>& plan, const Foreign& input, bool inverse) const {
        using Complex = std::complex<Real>;
        const std::vector<std::int64_t> bins = plan.spectrum_shape();
        DeviceArray output(home_, inverse ? shape_ : Extents(bins.begin(), bins.end()),
                           {.kind = inverse && is_real_ ? 'f' : 'c', .bytes = sizeof(Real)});
        const auto in = [&]<class T>(T) {
            return std::span(static_cast<const T*>(input.data()), input.nbytes() / sizeof(T));
        };
        const auto out = [&]<class T>(T) { return std::span(output.data<T>(), product(output.shape)); };
        if (home_.gpu()) home_.gpu()->synchronize_card();
        if (inverse) {
            is_real_ ? plan.inverse(in(Complex{}), out(Real{})) : plan.inverse(in(Complex{}), out(Complex{}));
        } else {
            is_real_ ? plan.forward(in(Real{}), out(Complex{})) : plan.forward(in(Complex{}), out(Complex{}));
        }
        if (home_.gpu()) home_.gpu()->synchronize_card();
        return output;
    }

    Extents shape_;
    bool is_real_;
    Device home_;
    Plans plan_;
};

}  // namespace

void bind_fft(nb::module_& module) {
    using Self = Shared<Transform>;
    nb::enum_<fft::Norm>(module, "Norm")
        .value("backward", fft::Norm::backward)
        .value("ortho", fft::Norm::ortho)
        .value("forward", fft::Norm::forward)
        .value("none", fft::Norm::none);

    module.def("resolve_axes", [](const std::vector<int>& axes, const Extents& shape) {
        fft::check_shape(shape);
        return fft::resolve_axes(axes, shape);
    });

    nb::class_<Self>(module, "Transform")
        .def("__init__",
             [](Self* self, const std::vector<std::int64_t>& shape, const std::vector<int>& axes, bool real,
                fft::Norm norm, bool tune, const Resources& resources, int home) {
                 fft::PlanOptions options{shape, axes, real, norm, tune, resources.device, resources.threads};
                 new (self) Self(nb::none(), [&](const Listener&) {
                     if (home >= 0) options.device = gpu_name(home);
                     return Transform(options, resources.precision == Precision::f32,
                                      home < 0 ? Device(1) : open_gpu(home));
                 });
             })
        .def("__call__", [](Self& self, const Foreign& input, bool inverse) {
            return to_python(self.use([&](Transform& transform) { return transform(input, inverse); }));
        });
}

}  // namespace undula::python
