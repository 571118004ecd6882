#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "core/team.hpp"
#include "device/gpu.hpp"

namespace undula {

enum class InstructionSet : std::uint8_t;

/// Where arrays live and kernels run: the CPU's threads, or one GPU. Copies share the GPU's queues.
class Device {
public:
    /// Host allocations of at least this many bytes begin at a multiple of it.
    static constexpr Index page = 4096;

    /// The CPU, with the best instructions that it has or with those given.
    explicit Device(int threads);
    Device(int threads, InstructionSet instructions) : threads_(threads), instructions_(instructions) {}
    /// A GPU; the threads serve the work that stays on the host.
    Device(int threads, std::shared_ptr<gpu::Context> context) : Device(threads) {
        gpu_ = std::move(context);
    }

    /// Null on the CPU.
    gpu::Context* gpu() const { return gpu_.get(); }
    int threads() const { return threads_; }
    InstructionSet instructions() const { return instructions_; }
    /// The ranks that share the work, each on a device of its own.
    const Team& team() const { return team_; }
    Device shared_by(const Team& team) const {
        Device device = *this;
        device.team_ = team;
        return device;
    }
    /// Such as "NVIDIA H100" or "8 threads, avx2".
    std::string description() const;

    void* allocate(std::size_t bytes) const;
    void release(void* memory) const noexcept;
    /// Copies within the device, or between it and the host.
    void copy(void* to, const void* from, std::size_t bytes) const;
    /// Copies to the host what queued work does not touch, without waiting for that work. Any one thread
    /// at a time may. Gives the copy, which is good until the next call.
    const void* download(const void* from, std::size_t bytes) const;
    /// Waits for all queued work, and for kernels that are still compiling.
    void synchronize() const;

    /// As in `gpu::Context`. The CPU has no queues, and copies at once.
    void queue_copy(gpu::Queue queue, void* to, const void* from, std::size_t bytes) const;
    gpu::Mark mark(gpu::Queue queue) const { return gpu_ ? gpu_->mark(queue) : nullptr; }
    void await(gpu::Queue queue, const gpu::Mark& mark) const {
        if (gpu_) gpu_->await(queue, mark);
    }

private:
    int threads_;
    InstructionSet instructions_;
    std::shared_ptr<gpu::Context> gpu_;
    Team team_;
};

}  // namespace undula
