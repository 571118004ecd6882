#include "device/host_buffer.hpp"

#include <algorithm>
#include <cstring>

#include "core/host.hpp"
#include "undula/error.hpp"

namespace undula {

HostBuffer::HostBuffer(const Device& device, Index bytes)
    : memory_(Device(device.threads()), ceil_div<Index>(bytes + 1, Device::page) * Device::page) {
    // Touching the pages from all threads first makes locking them several times faster.
    constexpr Index piece = 2 << 20;
    parallel_for(device.threads(), ceil_div(memory_.size(), piece), [&](Index n, int) {
        std::memset(data() + n * piece, 0, std::min(piece, memory_.size() - n * piece));
    });
    locked_ = device.gpu() ? device.gpu()->lock(data(), memory_.size())
                           : std::shared_ptr<void>(data(), [](void*) {});
}

std::byte* HostBuffer::device_address() const {
    if (!locked_) throw RunError("the system would not page-lock memory for the GPU; raise `ulimit -l`");
    return static_cast<std::byte*>(locked_.get());
}

double measure_link(const Device& device, Index bytes) {
    const HostBuffer host(device, 2 * bytes);
    const Buffer<std::byte> card(device, 2 * bytes);
    const auto round_trips = [&](int count) {
        const Stopwatch stopwatch;
        for (int n = 0; n < count; ++n) {
            device.queue_copy(gpu::Queue::upload, card.data(), host.data(), bytes);
            device.queue_copy(gpu::Queue::download, host.data() + bytes, card.data() + bytes, bytes);
        }
        device.gpu()->synchronize();
        return static_cast<double>(count * bytes) / stopwatch.seconds();
    };
    round_trips(1);
    return round_trips(4);
}

}  // namespace undula
