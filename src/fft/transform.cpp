#include "fft/transform.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include "core/host.hpp"
#include "fft/cpu_axis.hpp"
#include "fft/gpu_axis.hpp"
#include "fft/pointwise.hpp"
#include "fft/roots.hpp"
#include "fft/transform_pass.hpp"

namespace undula::fft {
namespace {

/// One complex axis by our own transforms, behind the face of a library's.
template <class Real>
class LinePlan final : public LibraryPlan<Real> {
public:
    LinePlan(const Device& device, const PlanLayout& layout) : workspaces_(device) {
        const Index length = layout.lengths[0];
        const bool contiguous = layout.inner == 1;
        lines_ = {.length = static_cast<int>(length),
                  .majors = static_cast<int>(contiguous ? 1 : layout.outer),
                  .minors = static_cast<int>(contiguous ? layout.outer : layout.inner)};
        stride_ = {.along = layout.inner, .major = length * layout.inner, .minor = contiguous ? length : 1};
        if (device.gpu()) {
            on_gpu_.emplace(device, lines_, contiguous);
        } else {
            on_cpu_.emplace(device, lines_, layout.inner);
        }
    }

    void run(const Real* from, Real* to, Direction direction, Real scale) const override {
        const LineView<const Complex<Real>> in{reinterpret_cast<const Complex<Real>*>(from), stride_};
        const LineView<Complex<Real>> out{reinterpret_cast<Complex<Real>*>(to), stride_};
        if (direction == Direction::inverse) return run_pass(TransformPass<Real, true>{in, out, scale});
        run_pass(TransformPass<Real, false>{in, out, scale});
    }

private:
    template <class Pass>
    void run_pass(const Pass& pass) const {
        if (on_gpu_) return on_gpu_->run(pass, lines_);
        if (on_cpu_) on_cpu_->run(pass, lines_, workspaces_, {});
    }

    Lines lines_{};
    Across<Index> stride_{};
    std::optional<CpuAxis<Real>> on_cpu_;
    mutable std::optional<GpuAxis<Real>> on_gpu_;
    mutable Workspaces workspaces_;
};

/// The inverse alone of a real axis that lies last, on a GPU.
template <class Real>
class ToRealPlan final : public LibraryPlan<Real> {
public:
    static bool suits(const PlanLayout& layout) {
        const Index length = layout.lengths[0];
        constexpr Index shortest = 64;  // below it, a line has too few threads for their loads to coalesce
        return layout.inner == 1 && layout.outer <= INT_MAX && length >= shortest && length % 2 == 0 &&
               is_fused_length(length / 2);
    }

    ToRealPlan(const Device& device, const PlanLayout& layout)
        : layout_(layout),
          lines_{.length = static_cast<int>(layout.lengths[0] / 2),
                 .majors = 1,
                 .minors = static_cast<int>(layout.outer)},
          axis_(device, lines_, true),
          roots_(device, lines_.length) {
        std::vector<Complex<Real>> roots(lines_.length);
        for (int k = 0; k < lines_.length; ++k) roots[k] = root_of_unity<Real>(k, layout.lengths[0]);
        roots_.write(0, roots);
    }

    void run(const Real* from, Real* to, Direction /*inverse*/, Real scale) const override {
        const auto rows = [](Index pitch) { return Across<Index>{.along = 1, .major = 0, .minor = pitch}; };
        axis_.run(
            ToRealPass<Real>{
                .spectrum = {reinterpret_cast<const Complex<Real>*>(from), rows(layout_.spectrum_size())},
                .pairs = {reinterpret_cast<Complex<Real>*>(to), rows(layout_.sample_pitch(from == to) / 2)},
                .half = lines_.length,
                .roots = roots_.data(),
                .scale = scale},
            lines_);
    }

private:
    PlanLayout layout_;
    Lines lines_;
    mutable GpuAxis<Real> axis_;
    Buffer<Complex<Real>> roots_;
};

PlanLayout layout_of(const Extents& shape, std::size_t axis) {
    return {.lengths = {shape[axis]}, .outer = product(shape, 0, axis), .inner = product(shape, axis + 1)};
}

bool suits_lines(const PlanLayout& layout) {
    return is_fused_length(layout.lengths[0]) && layout.outer * layout.inner <= INT_MAX;
}

struct Step {
    PlanLayout layout;
    bool by_lines = false;
};

/// The complex axes that a step must transform, from the last to the first.
std::vector<std::size_t> complex_axes(const Geometry& geometry) {
    std::vector<std::size_t> axes;
    for (std::size_t axis = geometry.shape.size(); axis-- > 0;) {
        const bool is_halved = geometry.real && static_cast<int>(axis) == geometry.axes.back();
        if (geometry.transforms(axis) && !is_halved && geometry.shape[axis] > 1) axes.push_back(axis);
    }
    return axes;
}

/// Passes over lines take the axes that suit them and that `prefers_lines`, and come last to apply the scale.
/// The library takes the others, up to three neighbours at once.
template <class Preference>
std::vector<Step> steps_of(const Geometry& geometry, bool tune, const Preference& prefers_lines) {
    const Extents shape = geometry.spectrum_shape();
    std::vector<Step> steps;
    for (const std::size_t axis : complex_axes(geometry)) {
        PlanLayout layout = layout_of(shape, axis);
        layout.tune = tune;
        const bool by_lines = suits_lines(layout) && prefers_lines(layout);
        PlanLayout* const last = steps.empty() || steps.back().by_lines ? nullptr : &steps.back().layout;
        if (!by_lines && last && last->lengths.size() < 3 && last->spectrum_size() == layout.inner) {
            last->lengths.insert(last->lengths.begin(), shape[axis]);
            last->outer = layout.outer;
        } else {
            steps.push_back({layout, by_lines});
        }
    }
    std::ranges::partition(steps, [](const Step& step) { return !step.by_lines; });
    return steps;
}

/// The ways worth timing. Without timing, the last is taken. On a CPU, passes over lines are worth it only if
/// they fill a vector, and always win on a large array, where FFTW would also take long to measure.
std::vector<std::vector<Step>> candidates(const Geometry& geometry, const Device& device, bool tune) {
    if (!device.gpu()) {
        const std::vector<Step> strided =
            steps_of(geometry, tune, [](const PlanLayout& layout) { return layout.inner >= 8; });
        if (!tune || product(geometry.shape) > 1 << 23 || std::ranges::none_of(strided, &Step::by_lines))
            return {strided};
        return {steps_of(geometry, tune, [](const PlanLayout&) { return false; }), strided};
    }
    const std::size_t choices = tune ? std::min<std::size_t>(complex_axes(geometry).size(), 3) : 0;
    std::vector<std::vector<Step>> ways;
    for (unsigned mask = 0; mask < 1U << choices; ++mask) {
        int bit = 0;
        std::vector<Step> steps = steps_of(
            geometry, tune, [&](const PlanLayout&) { return (mask >> std::min(bit++, 2) & 1U) != 0; });
        const auto regroups = [](const Step& step) {
            return !step.by_lines && step.layout.outer > 1 && step.layout.inner > 1;
        };
        if (mask == 0 || (mask < 1U << std::min(bit, 3) && std::ranges::none_of(steps, regroups)))
            ways.push_back(std::move(steps));
    }
    return ways;
}

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_step(const Device& device, const Step& step) {
    if (step.by_lines) return std::make_unique<LinePlan<Real>>(device, step.layout);
    if constexpr (gpu::built_in) {
        if (device.gpu()) return plan_cufft<Real>(device, step.layout);
    }
    return plan_fftw<Real>(device, step.layout);
}

bool has_large_prime(Index length) {
    for (const int prime : {2, 3, 5, 7}) {
        while (length % prime == 0) length /= prime;
    }
    return length > 127;
}

}  // namespace

/// A length with a large prime factor becomes a convolution of two to four times that length.
double workspace_values(const Geometry& geometry, const Device& device) {
    const auto size = static_cast<double>(product(geometry.spectrum_shape()));
    double values = geometry.real && (device.gpu() || geometry.axes.size() > 1) ? size : 0;
    for (const int axis : geometry.axes) {
        const auto length = static_cast<double>(geometry.shape[axis]);
        const bool is_hard = has_large_prime(geometry.shape[axis]);
        const PlanLayout layout = layout_of(geometry.shape, axis);
        const double regrouping = layout.outer > 1 && layout.inner > 1 ? 2 * size : 0;
        values += device.gpu() ? (is_hard ? 16 : 1) * size + regrouping
                               : (is_hard ? 12 : 2) * std::min(size, length * device.threads());
    }
    return values;
}

template <class Real>
Transform<Real>::Transform(const Device& device, const Geometry& geometry, bool tune)
    : device_(device),
      geometry_(geometry),
      forward_scale_(static_cast<Real>(geometry.scale(Direction::forward))),
      inverse_scale_(static_cast<Real>(geometry.scale(Direction::inverse))),
      spare_(device, 0) {
    if (geometry.real) {
        PlanLayout layout = layout_of(geometry.shape, geometry.axes.back());
        layout.real = true;
        layout.tune = tune;
        halving_ = plan_step<Real>(device, {layout});
        if (tune && device.gpu() && ToRealPlan<Real>::suits(layout))
            to_real_ = std::make_unique<ToRealPlan<Real>>(device, layout);
    }
    const auto plan = [&](const std::vector<Step>& steps) {
        stages_.clear();
        for (const Step& step : steps) stages_.push_back(plan_step<Real>(device, step));
    };
    const std::vector<std::vector<Step>> ways = candidates(geometry, device, tune);
    const Index numbers = geometry.numbers_in(Direction::inverse);
    const double spare_bytes = 4.0 * sizeof(Real) * static_cast<double>(numbers);
    if (ways.size() == 1 || (device.gpu() && device.gpu()->available_bytes() < spare_bytes)) {
        plan(ways.back());
        return;
    }
    const Buffer<Real> trial(device, numbers);
    if (!device.gpu()) std::fill_n(trial.data(), numbers, 0);  // a GPU takes as long over any values
    std::vector<double> seconds;
    seconds.reserve(ways.size());
    for (const std::vector<Step>& steps : ways) {
        plan(steps);
        seconds.push_back(time_round_trip(trial.data()));
    }
    plan(ways[std::ranges::min_element(seconds) - seconds.begin()]);
}

/// The least of a few.
template <class Real>
double Transform<Real>::time_round_trip(Real* values) const {
    const Index repeats = std::clamp<Index>((1 << 24) / geometry_.numbers_in(Direction::inverse), 1, 32);
    double least = HUGE_VAL;
    for (int round = 0; round < 4; ++round) {
        const Stopwatch stopwatch;
        for (Index n = 0; n < repeats; ++n) {
            run_complex(values, values, Direction::forward, forward_scale_);
            run_complex(values, values, Direction::inverse, inverse_scale_);
        }
        device_.synchronize();
        least = std::min(least, stopwatch.seconds());
    }
    return least;
}

template <class Real>
void Transform<Real>::run(const Real* from, Real* to, Direction direction) {
    if (!halving_)
        return run_complex(from, to, direction,
                           direction == Direction::forward ? forward_scale_ : inverse_scale_);
    if (direction == Direction::inverse) return run_to_real(from, to, inverse_scale_);
    halving_->run(from, to, direction, stages_.empty() ? forward_scale_ : 1);
    if (!stages_.empty()) run_complex(to, to, direction, forward_scale_);
}

template <class Real>
void Transform<Real>::run_complex(const Real* from, Real* to, Direction direction, Real scale) const {
    if (stages_.empty())
        for_each(device_, {geometry_.numbers_in(Direction::inverse), 1, 1}, Scale<Real>{from, to, scale});
    for (const Stage& stage : stages_) {
        stage->run(from, to, direction, &stage == &stages_.back() ? scale : 1);
        from = to;
    }
}

template <class Real>
void Transform<Real>::run_to_real(const Real* from, Real* to, Real scale) {
    if (stages_.empty() && !device_.gpu()) return halving_->run(from, to, Direction::inverse, scale);
    const bool needs_pass = from != to || scale != 1;
    if (stages_.empty() && needs_pass && to_real_) return to_real_->run(from, to, Direction::inverse, scale);
    if (from != to && spare_.size() == 0) spare_ = {device_, geometry_.numbers_in(Direction::inverse)};
    Real* const half = from == to ? to : spare_.data();
    if (!stages_.empty() || needs_pass) run_complex(from, half, Direction::inverse, scale);
    if (!stages_.empty() && to_real_) return to_real_->run(half, to, Direction::inverse, 1);
    if (device_.gpu()) {
        const PlanLayout layout = layout_of(geometry_.shape, geometry_.axes.back());
        for_each(device_, {layout.outer * layout.inner, 1, 1},
                 MakeEndsReal<Real>{reinterpret_cast<Complex<Real>*>(half), layout.lengths[0], layout.inner});
    }
    halving_->run(half, to, Direction::inverse, 1);
}

template class Transform<float>;
template class Transform<double>;

}  // namespace undula::fft
