#include "fft/gpu_axis.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "fft/roots.hpp"

namespace undula::fft {
namespace {

constexpr int registers_per_multiprocessor = 65536;
constexpr int fused_threads = 128;
constexpr int staged_threads = 256;

constexpr const char* fused_kernel = R"(
#include "{0}"
#include "fft/fused_line.hpp"
using namespace undula;
using Program = {1};

extern "C" __global__ void __launch_bounds__({2}, {3})
kernel(const __grid_constant__ Program program, fft::Lines lines, const Complex<Program::Real>* twiddles) {{
    Complex<Program::Real> own[{7} + 1];
    fft::FusedLine<Program::Real, {4}, {5}, {6}, fft::CudaBlock> line({{}}, lines, twiddles, {7} > 0 ? own : nullptr);
    program(line);
}}
)";

constexpr const char* staged_kernel = R"(
#include "{0}"
#include "fft/staged_line.hpp"
using namespace undula;
using Program = {1};

extern "C" __global__ void
kernel(const __grid_constant__ Program program, fft::Lines lines, fft::Batch<Program::Real> batch, int stretch) {{
    fft::StagedLine<Program::Real> line(lines, batch, Index{{blockIdx.x}} * blockDim.x + threadIdx.x, stretch);
    program(line);
}}
)";

std::string name_of(std::type_index type) {
    const std::unique_ptr<char, decltype(&std::free)> name(
        abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : type.name();
}

/// What a thread should get: its values, and room to work on them. A loop over parked slots needs more of
/// that.
int registers_per_thread(const BlockShape& block, int slots) {
    const int values = block.values_per_thread() * block.value_bytes / 4;
    return std::min(block.parked > 0 ? 4 * values : slots * values + (slots > 1 ? 40 : 48), 255);
}

int registers_per_block(const BlockShape& block, int slots) {
    return ceil_div(block.threads(), 32) * 32 * registers_per_thread(block, slots);
}

}  // namespace

BlockShape choose_block(int length, bool contiguous, int value_bytes, int slots, int shared_bytes,
                        int parked) {
    // Strided lines go side by side until they fill a 128-byte cache line.
    BlockShape block{length, contiguous ? 1 : 128 / value_bytes, contiguous, value_bytes, parked};
    while (2 * block.threads() <= fused_threads) block.lines *= 2;

    // Two blocks on a multiprocessor let one compute while the other waits for memory. That is worth
    // narrower rows, down to a sector of 32 bytes; below that, a block only has to fit.
    const auto fits = [&](int blocks) {
        return block.threads() <= 1024 && blocks * block.shared_bytes() <= shared_bytes &&
               blocks * registers_per_block(block, slots) <= registers_per_multiprocessor;
    };
    while (block.lines > 1 && !fits(block.lines * value_bytes > 32 ? 2 : 1)) block.lines /= 2;
    if (block.shared_bytes() > shared_bytes) block.parked = 0;
    return block;
}

template <class Real>
std::vector<Complex<Real>> fused_twiddles(int length) {
    const BlockShape shape{length, 1, true, sizeof(Complex<Real>)};
    std::vector<Complex<Real>> twiddles(2 * length);
    for (const bool inverse : {false, true}) {
        for (int stage = 1; stage < shape.radices().count; ++stage) {
            const int done = shape.done(stage, inverse);
            const int total = done * shape.radix(stage, inverse);
            for (int n = done; n < total; ++n) {
                twiddles[(inverse ? length : 0) + n] =
                    root_of_unity<Real>(Index{n / done} * (n % done), total);
            }
        }
    }
    return twiddles;
}

std::string fused_kernel_source(const ProgramType& program, const BlockShape& block) {
    const int resident =
        std::clamp(registers_per_multiprocessor / registers_per_block(block, program.slots), 1, 8);
    return fmt::format(fused_kernel, program.header, name_of(program.type), block.threads(), resident,
                       block.length, block.lines, block.contiguous,
                       (program.parked - block.parked) * block.values_per_thread());
}

std::string staged_kernel_source(const ProgramType& program) {
    return fmt::format(staged_kernel, program.header, name_of(program.type));
}

Index lines_per_batch(const Lines& lines) {
    constexpr Index batch_points = 1 << 20;  // stays in the second-level cache from one stretch to the next
    const Index count = Index{lines.majors} * lines.minors;
    return ceil_div(count, ceil_div(count, std::max<Index>(batch_points / lines.length, 1)));
}

template <class Real>
GpuAxis<Real>::GpuAxis(const Device& device, const Lines& lines, bool contiguous)
    : context_(device.gpu()),
      length_(lines.length),
      contiguous_(contiguous),
      batch_lines_(lines_per_batch(lines)),
      twiddles_(device,
                is_fused_length(length_) ? fused_twiddles<Real>(length_) : std::vector<Complex<Real>>{}) {
    if constexpr (gpu::built_in) {
        if (is_fused_length(length_)) return;
        library_ = plan_cufft<Real>(device, {.lengths = {length_},
                                             .outer = contiguous ? batch_lines_ : 1,
                                             .inner = contiguous ? 1 : batch_lines_});
    }
}

template <class Real>
auto GpuAxis<Real>::compiled(const ProgramType& program) -> const Compiled& {
    if (const auto known = kernels_.find(program.type); known != kernels_.end()) return known->second;
    Compiled result{};
    if (library_) {
        result.code = &context_->kernel(staged_kernel_source(program));
        result.launch = {.blocks = ceil_div<Index>(batch_lines_ * length_, staged_threads),
                         .threads = staged_threads};
    } else {
        const BlockShape block = choose_block(length_, contiguous_, sizeof(Complex<Real>), program.slots,
                                              context_->card().shared_bytes, program.parked);
        result.code = &context_->kernel(fused_kernel_source(program, block));
        result.launch = {.threads = block.threads(), .shared_bytes = block.shared_bytes()};
        result.lines_per_block = block.lines;
    }
    return kernels_.emplace(program.type, result).first->second;
}

template std::vector<Complex<float>> fused_twiddles(int);
template std::vector<Complex<double>> fused_twiddles(int);
template class GpuAxis<float>;
template class GpuAxis<double>;

}  // namespace undula::fft
