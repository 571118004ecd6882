#include "run/info.hpp"

#include <fmt/core.h>

#include "core/host.hpp"
#include "core/text.hpp"
#include "device/compiler.hpp"
#include "device/gpu.hpp"
#include "device/simd.hpp"
#include "fft/library_plan.hpp"
#include "io/hdf5.hpp"
#include "parallel/mpi.hpp"
#include "undula/run.hpp"

namespace undula {

Value describe_installation() {
    Value info;
    info.set("version", version());
    info.set("cpu.threads", available_threads());
    info.set("cpu.instructions", name_of(best_instruction_set()));
    info.set("cpu.available_bytes", static_cast<std::int64_t>(available_host_bytes()));

    const gpu::Survey survey = gpu::survey();
    Value::List cards;
    for (const gpu::Card& card : survey.cards) {
        cards.emplace_back(fmt::format("gpu:{} {} (sm_{}, {})", card.ordinal, card.name, card.architecture,
                                       describe_bytes(card.bytes)));
    }
    info.set("gpu.cards", cards);
    info.set("gpu.obstacle", cards.empty() ? Value(survey.obstacle) : Value());

    info.set("libraries.fftw", fft::fftw_library_version());
    info.set("libraries.hdf5", io::hdf5::library_version());
    const auto version_or_why_not = [](std::string (*library_version)()) -> std::string {
        try {
            return library_version();
        } catch (const Error& error) {
            return error.what();
        }
    };
    info.set("libraries.mpi", version_or_why_not(parallel::mpi_version));
    if constexpr (gpu::built_in) {
        info.set("gpu.kernel_cache", KernelCache::default_folder().string());
        info.set("libraries.nvrtc", version_or_why_not(gpu::compiler_version));
        info.set("libraries.cufft", version_or_why_not(fft::cufft_library_version));
    }
    return info;
}

}  // namespace undula
