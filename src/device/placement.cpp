#include "device/placement.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <optional>

#include "core/host.hpp"
#include "core/text.hpp"
#include "device/trace.hpp"
#include "undula/error.hpp"

namespace undula {
namespace {

constexpr int max_threads = 4096;

std::optional<std::size_t> gpu_ordinal(std::string_view name) {
    if (name == "gpu") return {};
    std::size_t ordinal = 0;
    if (name.starts_with("gpu:")) {
        const char* const last = name.data() + name.size();
        const auto [end, error] = std::from_chars(name.data() + 4, last, ordinal);
        if (error == std::errc{} && end == last) return ordinal;
    }
    throw InputError(
        fmt::format("there is no device \"{}\"; choose from auto, cpu, gpu or gpu:N", abridged(name)));
}

Device open_gpu(const gpu::Survey& survey, std::optional<std::size_t> named, [[maybe_unused]] int threads,
                const Team& team) {
    const std::size_t ordinal = named.value_or(team.seat().place % survey.cards.size());
    if constexpr (gpu::built_in) {
        if (ordinal < survey.cards.size())
            return Device(threads, gpu::open(survey.cards[ordinal])).shared_by(team);
    }
    throw InputError(fmt::format("there is no gpu:{}; the last is gpu:{}", ordinal, survey.cards.size() - 1));
}

struct GpuSearch {
    std::optional<Device> device;
    std::string obstacle;
    bool is_absent = false;
};

GpuSearch seek_gpu(std::optional<std::size_t> named, int threads, const Team& team) try {
    const Trace trace("seek GPU");
    const gpu::Survey survey = gpu::survey();
    if (survey.cards.empty()) return {.obstacle = survey.obstacle, .is_absent = survey.is_absent};
    return {.device = open_gpu(survey, named, threads, team)};
} catch (const RunError& error) {  // another process has filled the card, or has it to itself
    return {.obstacle = error.what()};
}

/// For "auto". Without a GPU that can take the work, this gives `on_cpu`.
Placement prefer_gpu(Placement on_cpu, const Demand& demand, const Team& team) {
    const auto [device, obstacle, is_absent] = seek_gpu({}, on_cpu.device.threads(), team);
    std::optional<Placement> on_gpu;
    std::string cause = device || is_absent ? "" : fmt::format("no GPU can be used ({})", obstacle);
    try {
        if (device) on_gpu = place_on(*device, demand);
        if (on_gpu) cause = on_gpu->shortage;
    } catch (const Error& error) {
        cause = error.what();
    }
    if (team.all(on_gpu && on_gpu->shortage.empty())) return *on_gpu;
    if (cause.empty()) return on_cpu;
    if (on_cpu.shortage.empty()) {
        on_cpu.warning = "The run is on the CPU, because " + cause + ".";
    } else {
        on_cpu.shortage += ". A GPU is no way out, because " + cause;
    }
    return on_cpu;
}

}  // namespace

int threads_of(const Resources& resources, const Seat& seat) {
    if (resources.threads < 0 || resources.threads > max_threads) {
        throw InputError(fmt::format("threads is {}; it must be from 1 to {}, or 0 for all cores",
                                     resources.threads, max_threads));
    }
    return resources.threads > 0 ? resources.threads
                                 : available_threads(seat.core_sharers, seat.machine_sharers);
}

/// Shares are of what there was at first, since other ranks may have taken theirs already.
double available_bytes(const Device& device) {
    const Seat& seat = device.team().seat();
    if (!device.gpu()) return std::min(available_host_bytes(), seat.host_bytes / seat.machine_sharers);
    const double free = device.gpu()->available_bytes();
    // A batch system hides the other ranks' cards, and gives each rank its own.
    if (seat.machine_sharers == 1 || std::getenv("SLURM_JOB_ID")) return free;
    constexpr double context_bytes = 0x1p30;
    const int sharers = ceil_div(seat.machine_sharers, static_cast<int>(gpu::survey().cards.size()));
    return sharers == 1 ? free : std::min(free, device.gpu()->card().bytes / sharers - context_bytes);
}

Placement place_on(const Device& device, const Demand& demand) {
    const auto shortage_of = [&](std::string_view kind, double needed, double available) {
        if (needed <= available) return std::string();
        return fmt::format(
            "the case needs {} ({:.0f} bytes) of {} memory, but {} ({:.0f} bytes) is available; {}",
            describe_bytes(needed), needed, kind, describe_bytes(available), available, demand.cure);
    };
    const Footprint footprint = demand.footprint(device);
    std::string shortage;
    if (device.gpu()) shortage = shortage_of("GPU", footprint.device_bytes, available_bytes(device));
    if (!shortage.empty() && footprint.device_bytes < 0.95 * device.gpu()->card().bytes)
        shortage += ", or wait for the programs that hold the rest of the card";
    if (shortage.empty())
        shortage =
            shortage_of("host", footprint.host_bytes, available_bytes(Device(1).shared_by(device.team())));
    return {.device = device, .footprint = footprint, .shortage = shortage};
}

Placement place(const Resources& resources, const Demand& demand, const Team& team) {
    const int threads = threads_of(resources, team.seat());
    if (resources.device != "auto" && resources.device != "cpu") {
        const GpuSearch found = seek_gpu(gpu_ordinal(resources.device), threads, team);
        if (found.device) return place_on(*found.device, demand);
        throw InputError(
            fmt::format("no GPU can be used ({}); choose the device cpu or auto", found.obstacle));
    }
    const Placement on_cpu = place_on(Device(threads).shared_by(team), demand);
    const bool wants_gpu =
        resources.device == "auto" && team.any(demand.gpu_pays || !on_cpu.shortage.empty());
    return wants_gpu ? prefer_gpu(on_cpu, demand, team) : on_cpu;
}

}  // namespace undula
