#include "fft/gpu_axis.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "fft/roots.hpp"

namespace undula::fft {
namespace {

constexpr Index largest_small_grid = 1 << 16;
constexpr int fused_threads = 128;
constexpr int staged_threads = 256;

constexpr const char* fused_kernel = R"(
#include "{0}"
#include "device/follow.cuh"
#include "fft/fused_line.hpp"
using namespace undula;
using Program = {1};

extern "C" __global__ void __launch_bounds__({2}, {3})
kernel(const __grid_constant__ Program program, fft::Lines lines, const Complex<Program::Real>* twiddles,
       bool backwards) {{
    gpu::follow_previous_kernel();
    Complex<Program::Real> own[{7} + 1];
    fft::FusedLine<Program::Real, {4}, {5}, {6}, fft::CudaBlock, {8}> line({{backwards}}, lines, twiddles, {7} > 0 ? own : nullptr);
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

int warps_of(const BlockShape& block) {
    return ceil_div(block.threads(), 32);
}

/// The blocks on a multiprocessor, if a thread gets registers for its values and `room` more. A loop over
/// parked slots needs more than that. Each quarter of a multiprocessor has 512 registers a lane.
int resident_blocks(const BlockShape& block, int slots, int room) {
    const int values = block.values_per_thread() * block.value_bytes / 4;
    const int registers = std::min(block.parked > 0 ? 4 * values : slots * values + room, 255);
    return 4 * (512 / registers) / warps_of(block);
}

/// The rules here and below are those that are fastest on an H100. Small radices do little between two
/// barriers, so they give up some room for more warps.
int resident_blocks(const BlockShape& block, int slots) {
    const int blocks =
        resident_blocks(block, slots, slots > 1 ? 40 : (block.values_per_thread() > 16 ? 56 : 48));
    const bool wants_more = slots == 1 && block.radices().count > 2 && block.values_per_thread() <= 10 &&
                            blocks * warps_of(block) < 24;
    return wants_more ? std::min(blocks + 1, resident_blocks(block, slots, 28)) : blocks;
}

/// Strided lines go side by side until they fill a 128-byte cache line. Others are as many as fill their
/// warps best.
BlockShape for_throughput(BlockShape block, int slots) {
    // Two stages trade half as much through shared memory as three, which is worth the registers.
    if (slots == 1 && block.length >= 200 && block.radices().count == 3 &&
        choose_radices(block.length, 24).count == 2)
        block.largest = 24;
    block.lines = block.contiguous ? 1 : 128 / block.value_bytes;
    while (2 * block.threads() <= fused_threads) block.lines *= 2;
    if (!block.contiguous) return block;
    const auto fill = [](const BlockShape& shape) { return shape.threads() / (32.0 * warps_of(shape)); };
    const int most = slots == 1 && block.values_per_thread() <= 10 ? 2 * fused_threads : fused_threads;
    for (BlockShape trial = block; trial.threads() <= most; ++trial.lines) {
        if (fill(trial) > fill(block) + 0.02) block = trial;
    }
    return block;
}

/// A small grid leaves the card idle while each thread works through its values, so it gets many threads with
/// few.
BlockShape for_latency(BlockShape block) {
    for (block.largest = 4; block.radices().count == 0;) ++block.largest;
    block.lines = block.contiguous ? 1 : 32 / block.value_bytes;
    while (4 * block.threads() <= fused_threads) block.lines *= 2;
    return block;
}

}  // namespace

BlockShape choose_block(const ProgramType& program, int length, Index count, bool contiguous, int value_bytes,
                        int shared_bytes) {
    BlockShape block{length, 1, contiguous, value_bytes, program.parked};
    block = count * length <= largest_small_grid ? for_latency(block) : for_throughput(block, program.slots);

    // Two blocks on a multiprocessor let one compute while the other waits for memory. That is worth
    // narrower rows, down to a sector of 32 bytes; below that, a block only has to fit.
    const auto fits = [&](int blocks) {
        return block.threads() <= 1024 && blocks * block.shared_bytes() <= shared_bytes &&
               blocks <= resident_blocks(block, program.slots);
    };
    while (block.lines > 1 && block.lines * value_bytes > 32 && !fits(2)) block.lines /= 2;
    // Slots are better parked in each thread's own memory than have half of every sector wasted.
    if (!contiguous && block.shared_bytes() > shared_bytes) block.parked = 0;
    while (block.lines > 1 && !fits(1)) block.lines /= 2;
    if (block.shared_bytes() > shared_bytes) block.parked = 0;
    return block;
}

template <class Real>
std::vector<Complex<Real>> fused_twiddles(const BlockShape& shape) {
    const int length = shape.length;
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
    const int resident = std::clamp(resident_blocks(block, program.slots), 1, 8);
    return fmt::format(fused_kernel, program.header, name_of(program.type), block.threads(), resident,
                       block.length, block.lines, block.contiguous,
                       (program.parked - block.parked) * block.values_per_thread(), block.largest);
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
    : device_(device),
      length_(lines.length),
      count_(Index{lines.majors} * lines.minors),
      contiguous_(contiguous),
      batch_lines_(lines_per_batch(lines)) {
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
    gpu::Context& context = *device_.gpu();
    Compiled result{.twiddles = {device_, 0}};
    if (library_) {
        result.code = &context.kernel(staged_kernel_source(program));
        result.launch = {.blocks = ceil_div<Index>(batch_lines_ * length_, staged_threads),
                         .threads = staged_threads};
    } else {
        const BlockShape block = choose_block(program, length_, count_, contiguous_, sizeof(Complex<Real>),
                                              context.card().shared_bytes);
        result.code = &context.kernel(fused_kernel_source(program, block)).starting_early();
        result.launch = {.threads = block.threads(), .shared_bytes = block.shared_bytes()};
        result.lines_per_block = block.lines;
        result.twiddles = {device_, fused_twiddles<Real>(block)};
    }
    return kernels_.emplace(program.type, std::move(result)).first->second;
}

template std::vector<Complex<float>> fused_twiddles(const BlockShape&);
template std::vector<Complex<double>> fused_twiddles(const BlockShape&);
template class GpuAxis<float>;
template class GpuAxis<double>;

}  // namespace undula::fft
