#include "maxwell/kernels.hpp"

#include <fmt/core.h>

namespace undula::maxwell {
namespace {

constexpr const char* source = R"(
#include "device/follow.cuh"
#include "maxwell/{header}"
using namespace undula;
using namespace undula::maxwell;
using Real = {real};

extern "C" __global__ void __launch_bounds__({threads}, {blocks}) kernel(const __grid_constant__ {argument} pass) {{
    extern __shared__ __align__(16) char shared[];
    undula::gpu::follow_previous_kernel();
    {statement};
}}
)";

gpu::Kernel& compiled(const Device& device, const char* header, int value_bytes, const std::string& argument,
                      const std::string& statement, int threads = item_threads, int blocks = 1) {
    return device.gpu()
        ->kernel(fmt::format(source, fmt::arg("header", header),
                             fmt::arg("real", value_bytes == sizeof(float) ? "float" : "double"),
                             fmt::arg("threads", threads), fmt::arg("blocks", blocks),
                             fmt::arg("argument", argument), fmt::arg("statement", statement)))
        .starting_early();
}

std::string literal(const Build& b) {
    return fmt::format("Build{{{}, {{{}, {}, {}}}, {}, {}, {}, {}, {}}}", b.rank, b.varies[0], b.varies[1],
                       b.varies[2], b.layers, b.poles, b.rows, b.columns, b.blocks);
}

std::string pass_of(const Build& build) {
    return fmt::format("Pass<Real, {}>", build.poles);
}

}  // namespace

ItemKernel::ItemKernel(const Device& device, const std::string& name, int value_bytes)
    : kernel_(&compiled(
          device, "points.hpp", value_bytes, name,
          fmt::format("if (const Index n = blockIdx.x * Index{{{}}} + threadIdx.x; n < pass.count) pass(n)",
                      item_threads))) {}

gpu::Kernel& half_step_kernel(const Device& device, const Build& build, int value_bytes, Kind kind) {
    return compiled(device, "site.cuh", value_bytes, pass_of(build),
                    fmt::format("half_step<Real, {}, {}>(pass)", literal(build),
                                kind == electric ? "electric" : "magnetic"));
}

gpu::Kernel& march_kernel(const Device& device, const Build& build, int value_bytes) {
    return compiled(device, "march.cuh", value_bytes, pass_of(build),
                    fmt::format("march<Real, {}>(pass, reinterpret_cast<Real*>(shared))", literal(build)),
                    build.threads(), build.blocks);
}

}  // namespace undula::maxwell
