#include "device/device.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/host.hpp"
#include "core/text.hpp"
#include "device/simd.hpp"
#include "undula/error.hpp"

namespace undula {

Device::Device(int threads) : Device(threads, best_instruction_set()) {}

std::string Device::description() const {
    if (gpu_) return gpu_->card().name;
    return fmt::format("{} thread{}, {}", threads_, threads_ == 1 ? "" : "s", name_of(instructions_));
}

void* Device::allocate(std::size_t bytes) const {
    if (gpu_) return gpu_->allocate(bytes);

    // A strided line touches a new 4 KiB page at every point; huge pages keep it within the TLB.
    constexpr std::size_t huge_page = 2 << 20;
    constexpr std::size_t cache_line = 64;
    const std::size_t alignment = bytes >= huge_page ? huge_page : (bytes >= page ? page : cache_line);
    const std::size_t rounded = ceil_div(bytes, alignment) * alignment;
    void* memory = std::aligned_alloc(alignment, rounded);
    if (!memory) {
        throw RunError(
            fmt::format("cannot allocate {} of memory", describe_bytes(static_cast<double>(bytes))));
    }
    if (alignment == huge_page) madvise(memory, rounded, MADV_HUGEPAGE);  // advice, free to be ignored
    return memory;
}

void Device::release(void* memory) const noexcept {
    if (gpu_) {
        gpu_->release(memory);
    } else {
        std::free(memory);
    }
}

void Device::copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    if (gpu_) {
        gpu_->copy(to, from, bytes);
    } else {
        std::memcpy(to, from, bytes);
    }
}

const void* Device::download(const void* from, std::size_t bytes) const {
    if (!gpu_) return from;
    void* const to = gpu_->mailbox(gpu::Queue::download, bytes);
    gpu_->queue_copy(gpu::Queue::download, to, from, bytes);
    gpu_->wait(gpu_->mark(gpu::Queue::download));
    return to;
}

void Device::queue_copy(gpu::Queue queue, void* to, const void* from, std::size_t bytes) const {
    if (gpu_) return gpu_->queue_copy(queue, to, from, bytes);
    constexpr std::size_t piece = 256 << 10;
    parallel_for(threads_, static_cast<Index>(ceil_div(bytes, piece)), [&](Index n, int) {
        std::memcpy(static_cast<char*>(to) + n * piece, static_cast<const char*>(from) + n * piece,
                    std::min<std::size_t>(piece, bytes - n * piece));
    });
}

void Device::synchronize() const {
    if (!gpu_) return;
    gpu_->await_kernels();
    gpu_->synchronize();
}

}  // namespace undula
