#include <cufft.h>
#include <fmt/core.h>

#include <type_traits>

#include "device/shared_library.hpp"
#include "fft/library_plan.hpp"
#include "undula/error.hpp"

namespace undula::fft {
namespace {

struct Cufft {
    SharedLibrary library{fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR)};
    UNDULA_IMPORT(cufftGetVersion);
    UNDULA_IMPORT(cufftPlanMany);
    UNDULA_IMPORT(cufftSetStream);
    UNDULA_IMPORT(cufftExecC2C);
    UNDULA_IMPORT(cufftExecZ2Z);
    UNDULA_IMPORT(cufftDestroy);
};

const Cufft& cufft() {
    static const Cufft functions;
    return functions;
}

void check(cufftResult result, const char* action) {
    if (result == CUFFT_SUCCESS) return;
    const std::string reason = result == CUFFT_ALLOC_FAILED
                                   ? "out of GPU memory"
                                   : fmt::format("error {}", static_cast<int>(result));
    throw RunError(fmt::format("cuFFT could not {}: {}", action, reason));
}

template <class Real>
class CufftPlan final : public LibraryPlan<Real> {
    static constexpr bool single = std::is_same_v<Real, float>;

public:
    CufftPlan(gpu::Context& context, PlanLayout layout) {
        auto* const stream = static_cast<cudaStream_t>(context.stream());
        check(cufft().cufftPlanMany(&handle_, 1, &layout.length, &layout.length, layout.stride,
                                    layout.distance, &layout.length, layout.stride, layout.distance,
                                    single ? CUFFT_C2C : CUFFT_Z2Z, layout.count),
              "make a plan");
        owner_.reset(&handle_);
        check(cufft().cufftSetStream(handle_, stream), "take our stream");
    }

    void run(Complex<Real>* values, Direction direction) const override {
        const int sign = direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
        if constexpr (single) {
            auto* const data = reinterpret_cast<cufftComplex*>(values);
            check(cufft().cufftExecC2C(handle_, data, data, sign), "transform");
        } else {
            auto* const data = reinterpret_cast<cufftDoubleComplex*>(values);
            check(cufft().cufftExecZ2Z(handle_, data, data, sign), "transform");
        }
    }

private:
    struct Destroy {
        void operator()(const cufftHandle* handle) const { cufft().cufftDestroy(*handle); }
    };

    cufftHandle handle_ = 0;
    std::unique_ptr<cufftHandle, Destroy> owner_;
};

}  // namespace

template <class Real>
std::unique_ptr<LibraryPlan<Real>> plan_cufft(gpu::Context& context, const PlanLayout& layout) {
    return std::make_unique<CufftPlan<Real>>(context, layout);
}

template std::unique_ptr<LibraryPlan<float>> plan_cufft(gpu::Context&, const PlanLayout&);
template std::unique_ptr<LibraryPlan<double>> plan_cufft(gpu::Context&, const PlanLayout&);

std::string cufft_library_version() {
    int version = 0;
    check(cufft().cufftGetVersion(&version), "report its version");
    return fmt::format("{}.{}", version / 1000, version % 1000 / 100);
}

}  // namespace undula::fft
