// The only file that uses FFTW, which is under the GPL.
#include <fftw3.h>
#include <fmt/core.h>

#include <mutex>
#include <string_view>

#include "fft/library_plan.hpp"
#include "undula/error.hpp"

namespace undula::fft {
namespace {

template <class Real>
struct Fftw;

template <>
struct Fftw<double> {
    using Plan = fftw_plan_s;
    using Value = fftw_complex;
    static constexpr auto plan = fftw_plan_many_dft;
    static constexpr auto execute = fftw_execute_dft;
    static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
    using Plan = fftwf_plan_s;
    using Value = fftwf_complex;
    static constexpr auto plan = fftwf_plan_many_dft;
    static constexpr auto execute = fftwf_execute_dft;
    static constexpr auto destroy = fftwf_destroy_plan;
};

/// FFTW's planner is one global object.
std::unique_lock<std::mutex> lock_planner() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

template <class Real>
class FftwPlan final : public LibraryPlan<Real> {
    using Api = Fftw<Real>;
    struct Destroy {
        void operator()(typename Api::Plan* plan) const {
            const auto lock = lock_planner();
            Api::destroy(plan);
        }
    };
    using Handle = std::unique_ptr<typename Api::Plan, Destroy>;

public:
    explicit FftwPlan(const PlanLayout& layout)
        : forward_(make(layout, FFTW_FORWARD)), inverse_(make(layout, FFTW_BACKWARD)) {}

    void run(Complex<Real>* values, Direction direction) const override {
        auto* const data = reinterpret_cast<typename Api::Value*>(values);
        Api::execute((direction == Direction::forward ? forward_ : inverse_).get(), data, data);
    }

private:
    /// Plans are estimated: a measured one may round differently from run to run, and gains little on
    /// a line that is in cache. Estimating reads only the array's alignment.
    static Handle make(const PlanLayout& layout, int sign) {
        const auto lock = lock_planner();
        alignas(64) typename Api::Value aligned{};
        Handle plan(Api::plan(1, &layout.length, layout.count, &aligned, nullptr, layout.stride,
                              layout.distance, &aligned, nullptr, layout.stride, layout.distance, sign,
                              FFTW_ESTIMATE));
        if (!plan) throw RunError(fmt::format("FFTW cannot plan a transform of length {}", layout.length));
        return plan;
    }

    Handle forward_;
    Handle inverse_;
};

}  // namespace

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_fftw(const PlanLayout& layout) {
    return std::make_unique<FftwPlan<Real>>(layout);
}

template std::unique_ptr<LibraryPlan<float>> plan_fftw(const PlanLayout&);
template std::unique_ptr<LibraryPlan<double>> plan_fftw(const PlanLayout&);

std::string fftw_library_version() {
    const std::string_view name = fftw_version;  // "fftw-3.3.10-sse2-avx"
    return std::string(name.substr(name.find('-') + 1));
}

}  // namespace undula::fft
