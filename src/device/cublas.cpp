#include <cublas_v2.h>
#include <fmt/core.h>

#include "device/batched_lu.hpp"
#include "device/shared_library.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

struct Functions {
    SharedLibrary library{fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR)};
    UNDULA_IMPORT(cublasCreate_v2);
    UNDULA_IMPORT(cublasDestroy_v2);
    UNDULA_IMPORT(cublasSetStream_v2);
    UNDULA_IMPORT(cublasGetStatusString);
    UNDULA_IMPORT(cublasZgetrfBatched);
    UNDULA_IMPORT(cublasZgetrsBatched);
};

const Functions& functions() {
    static const Functions loaded;
    return loaded;
}

void check(cublasStatus_t status, const char* action) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw RunError(
            fmt::format("cuBLAS could not {}: {}", action, functions().cublasGetStatusString(status)));
}

Buffer<cuDoubleComplex*> addresses(const Buffer<Complex<double>>& all, Index size) {
    std::vector<cuDoubleComplex*> starts;
    for (Index first = 0; first < all.size(); first += size)
        starts.push_back(reinterpret_cast<cuDoubleComplex*>(all.data() + first));
    return {all.device(), starts};
}

}  // namespace

struct BatchedLu::Cublas {
    Buffer<cuDoubleComplex*> matrices;
    Buffer<cuDoubleComplex*> sides;
    Buffer<int> zero_pivots;  ///< They show in the solution, which is then not finite.
    std::shared_ptr<cublasContext> handle;
};

void BatchedLu::solve_with_cublas(Index count) {
    const Device& device = swaps_.device();
    auto* const stream = static_cast<cudaStream_t>(device.gpu()->stream());
    if (!cublas_) {
        cublasHandle_t handle = nullptr;
        check(functions().cublasCreate_v2(&handle), "start");
        cublas_ = std::make_shared<Cublas>(Cublas{.matrices = addresses(matrices_, order_ * order_),
                                                  .sides = addresses(sides_, order_ * side_count_),
                                                  .zero_pivots = {device, swaps_.size() / order_},
                                                  .handle = {handle, functions().cublasDestroy_v2}});
        check(functions().cublasSetStream_v2(handle, stream), "take our stream");
    }
    const auto& [matrices, sides, zero_pivots, handle] = *cublas_;
    int bad_argument = 0;
    check(functions().cublasZgetrfBatched(handle.get(), order_, matrices.data(), order_, swaps_.data(),
                                          zero_pivots.data(), static_cast<int>(count)),
          "factorise");
    check(functions().cublasZgetrsBatched(handle.get(), CUBLAS_OP_N, order_, side_count_, matrices.data(),
                                          order_, swaps_.data(), sides.data(), order_, &bad_argument,
                                          static_cast<int>(count)),
          "solve");
}

}  // namespace undula
