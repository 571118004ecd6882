#include "fdtd/compile.hpp"

#include <fmt/core.h>

namespace undula::fdtd {
namespace {

constexpr const char* source = R"(
#include "device/follow.cuh"
#include "{solver}/{header}"
using namespace undula::{solver};
using undula::Index;
using Real = {real};
extern "C" __global__ void __launch_bounds__({threads}, {blocks}) kernel(const __grid_constant__ {argument} pass) {{
    extern __shared__ __align__(16) char shared[];
    undula::gpu::follow_previous_kernel();
    {statement};
}}
)";

}  // namespace

gpu::Kernel& compile(const Device& device, const KernelText& text) {
    return device.gpu()
        ->kernel(fmt::format(source, fmt::arg("solver", text.solver), fmt::arg("header", text.header),
                             fmt::arg("real", text.value_bytes == sizeof(float) ? "float" : "double"),
                             fmt::arg("threads", text.threads), fmt::arg("blocks", text.blocks),
                             fmt::arg("argument", text.argument), fmt::arg("statement", text.statement)))
        .starting_early();
}

}  // namespace undula::fdtd
