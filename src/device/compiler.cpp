#include "device/compiler.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/embedded.hpp"
#include "device/shared_library.hpp"
#include "device/trace.hpp"
#include "undula/error.hpp"

namespace undula::gpu {
namespace {

/// Only a formula of hundreds of terms makes a longer one, and optimising that could take many minutes.
constexpr std::size_t longest_optimised_source = 24'000;

struct Nvrtc {
    SharedLibrary library{fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000)};
    UNDULA_IMPORT(nvrtcVersion);
    UNDULA_IMPORT(nvrtcGetErrorString);
    UNDULA_IMPORT(nvrtcCreateProgram);
    UNDULA_IMPORT(nvrtcDestroyProgram);
    UNDULA_IMPORT(nvrtcCompileProgram);
    UNDULA_IMPORT(nvrtcGetProgramLogSize);
    UNDULA_IMPORT(nvrtcGetProgramLog);
    UNDULA_IMPORT(nvrtcGetCUBINSize);
    UNDULA_IMPORT(nvrtcGetCUBIN);
    UNDULA_IMPORT(nvrtcGetNumSupportedArchs);
    UNDULA_IMPORT(nvrtcGetSupportedArchs);
    std::string version;
    bool can_hurry = false;

    Nvrtc() {
        int major = 0;
        int minor = 0;
        if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS) throw Error("NVRTC does not report its version");
        version = fmt::format("{}.{}", major, minor);
        can_hurry = std::pair(major, minor) >= std::pair(12, 9);
        library.load_neighbour("libnvrtc-builtins.so." + version);  // NVRTC looks on the loader's path alone
    }
};

const Nvrtc& nvrtc() {
    static const Nvrtc functions;
    return functions;
}

void check(nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
        throw RunError(fmt::format("NVRTC: {}", nvrtc().nvrtcGetErrorString(result)));
}

std::string run_compiler(const std::string& source, const std::vector<const char*>& options) {
    const Trace trace("compile kernel");
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : embedded::kernel_headers()) {
        names.push_back(name);
        texts.push_back(text);
    }
    nvrtcProgram program = nullptr;
    check(nvrtc().nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", static_cast<int>(names.size()),
                                     texts.data(), names.data()));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                              nvrtc().nvrtcDestroyProgram);
    std::size_t size = 0;
    const nvrtcResult result =
        nvrtc().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
    if (result != NVRTC_SUCCESS) {
        check(nvrtc().nvrtcGetProgramLogSize(program, &size));
        std::vector<char> log(size + 1);
        check(nvrtc().nvrtcGetProgramLog(program, log.data()));
        throw RunError(fmt::format("NVRTC: {}\n{}", nvrtc().nvrtcGetErrorString(result), log.data()));
    }
    check(nvrtc().nvrtcGetCUBINSize(program, &size));
    std::string binary(size, '\0');
    check(nvrtc().nvrtcGetCUBIN(program, binary.data()));
    return binary;
}

}  // namespace

std::string compile(const std::string& source, int architecture, const KernelCache& cache) {
    const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
    std::vector options{target.c_str(), "--std=c++20", "--device-as-default-execution-space"};
    if (source.size() > longest_optimised_source && nvrtc().can_hurry)
        options.push_back("--Ofast-compile=max");

    std::string recipe = compiler_version() + source;
    for (const char* option : options) recipe += option;
    for (const auto& header : embedded::kernel_headers()) recipe += header.text;
    if (auto binary = cache.find(recipe)) return *binary;

    std::string binary = run_compiler(source, options);
    cache.keep(recipe, binary);
    return binary;
}

bool can_compile_for(int architecture) {
    int count = 0;
    check(nvrtc().nvrtcGetNumSupportedArchs(&count));
    std::vector<int> supported(count);
    check(nvrtc().nvrtcGetSupportedArchs(supported.data()));
    return std::ranges::count(supported, architecture) > 0;
}

std::string compiler_version() {
    return nvrtc().version;
}

}  // namespace undula::gpu
