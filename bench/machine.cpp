// Measures the two rates that set every floor, and prints a Markdown table.
//
//     bench_machine cpu|gpu [--threads N]
#include <fmt/core.h>

#include <array>

#include "device/buffer.hpp"
#include "device/for_each.hpp"
#include "harness.hpp"

namespace undula::bench {
namespace {

constexpr Index values = Index{1} << 28;
constexpr int chains = 12;
constexpr int links = 1 << 14;

constexpr const char* memory_kernel = R"(
extern "C" __global__ void kernel(double2* values) {
    double2& pair = values[blockIdx.x * blockDim.x + threadIdx.x];
    pair = {-pair.x, -pair.y};
})";

constexpr const char* arithmetic_kernel = R"(
extern "C" __global__ void kernel(double* values, int links) {{
    double x[{0}];
    for (int n = 0; n < {0}; ++n) x[n] = values[n];
#pragma unroll 16
    for (int link = 0; link < links; ++link) {{
        for (int n = 0; n < {0}; ++n) x[n] = fma(x[n], 0.5, 0.25);
    }}
    for (int n = 0; n < {0}; ++n) values[(blockIdx.x * blockDim.x + threadIdx.x) * {0} + n] = x[n];
}})";

/// In ms.
double time_of(const Device& device, const std::function<void()>& work) {
    work();
    device.synchronize();
    return race({[&](int count) {
        repeated(work)(count);
        device.synchronize();
    }})[0];
}

/// Each value is read and written in place, as in a solver's pass.
double gigabytes(const Device& device, double* memory) {
    const double ms = time_of(device, [&] {
        if (device.gpu())
            return device.gpu()->kernel(memory_kernel)({.blocks = values / 512, .threads = 256}, memory);
        constexpr Index piece = 1 << 18;
        parallel_for_when_free(device.threads(), values / piece, [&](Index n, int) {
            for (Index i = n * piece; i < (n + 1) * piece; ++i) memory[i] = -memory[i];
        });
    });
    return 16e-6 * values / ms;
}

template <class V>
void multiply_and_add(double* memory) {
    V x[chains];
    for (int n = 0; n < chains; ++n) x[n] = broadcast<V>(memory[n]);
    for (int link = 0; link < links; ++link) {
        UNDULA_UNROLL
        for (V& value : x) value = fused(broadcast<V>(0.5), broadcast<V>(0.25), value);
    }
    for (int n = 0; n < chains; ++n) memory[n] = x[n][0];
}

double gigaflops(const Device& device, double* memory) {
    const Index items = device.gpu() ? 16 * device.gpu()->card().multiprocessors : 256 * device.threads();
    int lanes = 256;
    const double ms = time_of(device, [&] {
        if (device.gpu())
            return device.gpu()->kernel(fmt::format(arithmetic_kernel, chains))(
                {.blocks = items, .threads = lanes}, memory, links);
        with_vector<double>(device.instructions(), [&]<class V>() {
            lanes = Lanes<V>::count;
            parallel_for_when_free(device.threads(), items, [&](Index n, int) {
                Target<sizeof(V)>::run([&] { multiply_and_add<V>(memory + n * chains); });
            });
        });
    });
    return 2e-6 * chains * links * static_cast<double>(items * lanes) / ms;
}

void run(const Options& options) {
    const Device& device = options.device;
    const Buffer<double> memory(device, values);
    if (device.gpu()) device.gpu()->clear(memory.data(), 8 * values);
    if (!device.gpu()) std::fill_n(memory.data(), values, 0);
    fmt::print("| Device | Memory, GB/s | f64, Gflop/s |\n|---|---|---|\n| {} | {:.0f} | {:.0f} |\n",
               device.description(), gigabytes(device, memory.data()), gigaflops(device, memory.data()));
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
