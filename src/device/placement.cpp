#include "device/placement.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "core/host.hpp"
#include "core/text.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

constexpr int max_threads = 4096;

Placement place_on(const Device& device, const Demand& demand) {
    const auto shortage_of = [&](std::string_view kind, double needed, double available) {
        if (needed <= available) return std::string();
        return fmt::format(
            "the case needs {} ({:.0f} bytes) of {} memory, but {} ({:.0f} bytes) is available; {}",
            describe_bytes(needed), needed, kind, describe_bytes(available), available, demand.cure);
    };
    const Footprint footprint = demand.footprint(device);
    std::string shortage;
    if (device.gpu()) shortage = shortage_of("GPU", footprint.device_bytes, device.gpu()->available_bytes());
    if (shortage.empty()) shortage = shortage_of("host", footprint.host_bytes, available_host_bytes());
    return {.device = device, .footprint = footprint, .shortage = shortage};
}

std::size_t gpu_ordinal(std::string_view name) {
    if (name == "gpu") return 0;
    std::size_t ordinal = 0;
    if (name.starts_with("gpu:")) {
        const char* const last = name.data() + name.size();
        const auto [end, error] = std::from_chars(name.data() + 4, last, ordinal);
        if (error == std::errc{} && end == last) return ordinal;
    }
    throw InputError(
        fmt::format("there is no device \"{}\"; choose from auto, cpu, gpu or gpu:N", abridged(name)));
}

Device open_gpu(std::size_t ordinal, [[maybe_unused]] int threads) {
    const gpu::Survey survey = gpu::survey();
    if constexpr (gpu::built_in) {
        if (ordinal < survey.cards.size()) return {threads, gpu::open(survey.cards[ordinal])};
    }
    if (survey.cards.empty()) {
        throw InputError(
            fmt::format("no GPU can be used ({}); choose the device cpu or auto", survey.obstacle));
    }
    throw InputError(fmt::format("there is no gpu:{}; the last is gpu:{}", ordinal, survey.cards.size() - 1));
}

std::optional<Placement> try_gpu(int threads, const Demand& demand) {
    try {
        return place_on(open_gpu(0, threads), demand);
    } catch (const Error&) {  // there is none, or another process has taken it
        return {};
    }
}

}  // namespace

int threads_of(const Resources& resources) {
    if (resources.threads < 0 || resources.threads > max_threads) {
        throw InputError(fmt::format("threads is {}; it must be from 1 to {}, or 0 for all cores",
                                     resources.threads, max_threads));
    }
    return resources.threads > 0 ? resources.threads : available_threads();
}

Placement place(const Resources& resources, const Demand& demand) {
    const int threads = threads_of(resources);
    if (resources.device != "auto" && resources.device != "cpu") {
        return place_on(open_gpu(gpu_ordinal(resources.device), threads), demand);
    }
    Placement on_cpu = place_on(Device(threads), demand);
    if (resources.device == "auto" && (demand.gpu_pays || !on_cpu.shortage.empty())) {
        const auto on_gpu = try_gpu(threads, demand);
        if (on_gpu && on_gpu->shortage.empty()) return *on_gpu;
    }
    return on_cpu;
}

}  // namespace undula
