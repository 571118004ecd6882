#include "maxwell/kernels.hpp"

#include <fmt/core.h>

#include "fdtd/compile.hpp"

namespace undula::maxwell {
namespace {

std::string literal(const Build& b) {
    return fmt::format("Build{{{}, {{{}, {}, {}}}, {}, {}, {}, {}, {}}}", b.rank, b.varies[0], b.varies[1],
                       b.varies[2], b.layers, b.poles, b.rows, b.columns, b.blocks);
}

std::string pass_of(const Build& build) {
    return fmt::format("Pass<Real, {}>", build.poles);
}

}  // namespace

ItemKernel::ItemKernel(const Device& device, const std::string& name, int value_bytes) {
    const std::string statement = fmt::format(
        "if (const Index n = blockIdx.x * Index{{{}}} + threadIdx.x; n < pass.count) pass(n)", item_threads);
    kernel_ = &fdtd::compile(device, {.solver = "maxwell",
                                      .header = "points.hpp",
                                      .value_bytes = value_bytes,
                                      .argument = name,
                                      .statement = statement,
                                      .threads = item_threads});
}

gpu::Kernel& half_step_kernel(const Device& device, const Build& build, int value_bytes, Kind kind) {
    const std::string statement = fmt::format("half_step<Real, {}, {}>(pass)", literal(build),
                                              kind == electric ? "electric" : "magnetic");
    return fdtd::compile(device, {.solver = "maxwell",
                                  .header = "site.cuh",
                                  .value_bytes = value_bytes,
                                  .argument = pass_of(build),
                                  .statement = statement,
                                  .threads = item_threads});
}

gpu::Kernel& march_kernel(const Device& device, const Build& build, int value_bytes) {
    const std::string statement =
        fmt::format("march<Real, {}>(pass, reinterpret_cast<Real*>(shared))", literal(build));
    return fdtd::compile(device, {.solver = "maxwell",
                                  .header = "march.cuh",
                                  .value_bytes = value_bytes,
                                  .argument = pass_of(build),
                                  .statement = statement,
                                  .threads = build.threads(),
                                  .blocks = build.blocks});
}

}  // namespace undula::maxwell
