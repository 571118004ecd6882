#include <cuda_runtime_api.h>
#include <cufftXt.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "bare_plan.hpp"

namespace undula::bench {
namespace {

void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(result));
}

std::shared_ptr<const cufftHandle> plan(const Problem& problem, cufftType type) {
    std::vector<int> lengths(problem.lengths.begin(), problem.lengths.end());
    cufftHandle handle = 0;
    check(cufftPlanMany(&handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 0, nullptr, 1,
                        0, type, static_cast<int>(problem.batch)));
    return {new cufftHandle(handle), [](const cufftHandle* owned) {
                cufftDestroy(*owned);
                delete owned;
            }};
}

}  // namespace

BarePlan bare_cufft(const Problem& problem, void* samples, void* spectrum) {
    const cufftType complex = problem.single ? CUFFT_C2C : CUFFT_Z2Z;
    const cufftType from_real = problem.single ? CUFFT_R2C : CUFFT_D2Z;
    const auto forward = plan(problem, problem.real ? from_real : complex);
    const auto back = problem.real ? plan(problem, problem.single ? CUFFT_C2R : CUFFT_Z2D) : forward;
    return [=](bool inverse) {
        check(inverse ? cufftXtExec(*back, spectrum, samples, CUFFT_INVERSE)
                      : cufftXtExec(*forward, samples, spectrum, CUFFT_FORWARD));
    };
}

void await_default_stream() {
    if (cudaStreamSynchronize(nullptr) != cudaSuccess) throw std::runtime_error("the GPU failed");
}

}  // namespace undula::bench
