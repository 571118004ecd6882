#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "fft/stream.hpp"
#include "undula/fft.hpp"

namespace undula::fft {
namespace {

Geometry geometry_of(const PlanOptions& options) {
    const Extents shape(options.shape.begin(), options.shape.end());
    check_shape(shape);
    return {.shape = shape,
            .axes = resolve_axes(options.axes, shape),
            .real = options.real,
            .norm = options.norm};
}

Device open_device(const PlanOptions& options, const Geometry& geometry) {
    const Resources resources{.device = options.device, .threads = options.threads};
    Device device = place(resources, {.gpu_pays = gpu_pays(geometry, threads_of(resources))}).device;
    if (device.gpu()) device.gpu()->adopt_stream(options.stream);
    return device;
}

std::uintptr_t address(const void* memory) {
    return reinterpret_cast<std::uintptr_t>(memory);
}

}  // namespace

template <std::floating_point Real>
class Plan<Real>::State {
public:
    explicit State(const PlanOptions& options)
        : geometry_(geometry_of(options)),
          samples_(product(geometry_.shape)),
          bins_(product(geometry_.spectrum_shape())),
          device_(open_device(options, geometry_)),
          tune_(options.tune) {}

    const Geometry& geometry() const { return geometry_; }
    const Device& device() const { return device_; }

    template <class In, class Out>
    void run(std::span<const In> in, std::span<Out> out, Direction direction) {
        check(in, out, direction);
        if (device_.gpu() && !are_on_gpu(in.data(), out.data()))
            return stream(in.data(), out.data(), direction);
        if (!resident_) resident_.emplace(device_, geometry_, tune_);
        resident_->run(reinterpret_cast<const Real*>(in.data()), reinterpret_cast<Real*>(out.data()),
                       direction);
    }

private:
    template <class In, class Out>
    void check(std::span<const In> in, std::span<Out> out, Direction direction) const {
        if (geometry_.real == std::is_same_v<In, Out>) {
            throw InputError(
                geometry_.real ? "the plan is real, so its samples must be real; or plan without `real`"
                               : "the plan is complex, so its samples must be complex; or plan with `real`");
        }
        const bool in_place = address(in.data()) == address(out.data());
        const bool is_padded = in_place && geometry_.real;
        if (is_padded && product(geometry_.shape, geometry_.axes.back() + 1) > 1)
            throw InputError("in place, a real transform must halve the last axis; give it two arrays");
        const bool forward = direction == Direction::forward;
        const Index samples = forward ? std::ssize(in) : std::ssize(out);
        const Index bins = forward ? std::ssize(out) : std::ssize(in);
        if (const Index needed = is_padded ? 2 * bins_ : samples_; samples != needed || bins != bins_) {
            throw InputError(fmt::format(
                "the plan for shape {} needs {} samples{} and a spectrum of {} values, but got {} and {}",
                describe_shape(geometry_.shape), needed, is_padded ? ", padding included," : "", bins_,
                samples, bins));
        }
        if (!in_place && address(in.data()) < address(out.data()) + out.size_bytes() &&
            address(out.data()) < address(in.data()) + in.size_bytes())
            throw InputError("the two arrays overlap; they must begin at one address, or lie apart");
    }

    bool are_on_gpu(const void* in, const void* out) const {
        const bool on_gpu = device_.gpu()->holds(in);
        if (out != in && device_.gpu()->holds(out) != on_gpu)
            throw InputError("one array is on the GPU and one on the host; put both on one side");
        if (on_gpu && (address(in) | address(out)) % sizeof(Complex) != 0)
            throw InputError(
                fmt::format("arrays on the GPU must begin at a multiple of {} bytes", sizeof(Complex)));
        return on_gpu;
    }

    template <class In, class Out>
    void stream(const In* in, Out* out, Direction direction) {
        const bool inverse = direction == Direction::inverse;
        std::optional<Stream<Real>>& stream = streams_[inverse];
        if (!stream)
            stream.emplace(device_, Pieces::suited_to(device_, geometry_, direction, sizeof(Real)), false);

        Extents samples = geometry_.shape;
        if (geometry_.real && address(in) == address(out))
            samples[geometry_.axes.back()] += 2 - samples[geometry_.axes.back()] % 2;
        const Extents from = dense_strides(inverse ? geometry_.spectrum_shape() : samples);
        const Extents to = dense_strides(inverse ? samples : geometry_.spectrum_shape());
        const int threads = device_.threads();
        stream->run(
            [&](const Region& box, Real* copy) {
                copy_strided(box.shape, in + offset_of(box.first, from), from, reinterpret_cast<In*>(copy),
                             box.strides, threads);
            },
            [&](const Region& box, const Real* copy) {
                copy_strided(box.shape, reinterpret_cast<const Out*>(copy), box.strides,
                             out + offset_of(box.first, to), to, threads);
                return true;
            });
    }

    Geometry geometry_;
    Index samples_;
    Index bins_;
    Device device_;
    bool tune_;
    std::optional<Transform<Real>> resident_;             ///< For arrays in the device's own memory.
    std::array<std::optional<Stream<Real>>, 2> streams_;  ///< For the host's on a GPU, in each direction.
};

template <std::floating_point Real>
Plan<Real>::Plan(const PlanOptions& options) : state_(std::make_unique<State>(options)) {}

template <std::floating_point Real>
Plan<Real>::Plan(Plan&&) noexcept = default;

template <std::floating_point Real>
Plan<Real>& Plan<Real>::operator=(Plan&&) noexcept = default;

template <std::floating_point Real>
Plan<Real>::~Plan() = default;

template <std::floating_point Real>
bool Plan<Real>::on_gpu() const {
    return state_->device().gpu() != nullptr;
}

template <std::floating_point Real>
std::vector<std::int64_t> Plan<Real>::spectrum_shape() const {
    const Extents shape = state_->geometry().spectrum_shape();
    return {shape.begin(), shape.end()};
}

template <std::floating_point Real>
std::size_t Plan<Real>::spectrum_size() const {
    return product(state_->geometry().spectrum_shape());
}

template <std::floating_point Real>
void Plan<Real>::forward(std::span<const Complex> in, std::span<Complex> out) {
    state_->run(in, out, Direction::forward);
}

template <std::floating_point Real>
void Plan<Real>::forward(std::span<const Real> in, std::span<Complex> out) {
    state_->run(in, out, Direction::forward);
}

template <std::floating_point Real>
void Plan<Real>::inverse(std::span<const Complex> in, std::span<Complex> out) {
    state_->run(in, out, Direction::inverse);
}

template <std::floating_point Real>
void Plan<Real>::inverse(std::span<const Complex> in, std::span<Real> out) {
    state_->run(in, out, Direction::inverse);
}

template class Plan<float>;
template class Plan<double>;

}  // namespace undula::fft
