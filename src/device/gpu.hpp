// A GPU, as the rest of the library sees it. No CUDA type shows here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/portable.hpp"

namespace undula::gpu {

/// Whether this build has GPU code. Without it, what is declared here may be named only in
/// statements that `if constexpr (gpu::built_in)` discards.
inline constexpr bool built_in = UNDULA_WITH_CUDA;

struct Card {
    int ordinal = 0;
    std::string name;
    int architecture = 0;  ///< 90 for compute capability 9.0.
    double bytes = 0;
    int shared_bytes = 0;  ///< The most that one block can have.
    int multiprocessors = 0;
    double bandwidth = 0;  ///< Of its memory, in bytes a second.
};

struct Survey {
    std::vector<Card> cards;  ///< Those that can be used, which gpu:N counts.
    std::string obstacle;     ///< Why there are none.
    bool is_absent = false;   ///< Whether the machine or the build has no GPU at all, which needs no remark.
};

/// Works in every build and on every machine.
Survey survey();

struct Launch {
    Index blocks = 1;
    int threads = 1;
    int shared_bytes = 0;
};

/// A kernel that is compiled at run time.
class Kernel {
public:
    virtual ~Kernel() = default;

    /// How many blocks of such a launch the card holds at once.
    virtual int resident_blocks(const Launch& launch) = 0;

    /// For a kernel that begins with `follow_previous_kernel()`: it may start before that one has ended.
    Kernel& starting_early() {
        starts_early_ = true;
        return *this;
    }

    template <class... Arguments>
    void operator()(const Launch& launch, const Arguments&... arguments) {
        const std::array<const void*, sizeof...(arguments)> pointers{static_cast<const void*>(&arguments)...};
        start(launch, pointers.data());
    }

protected:
    bool starts_early() const { return starts_early_; }

private:
    virtual void start(const Launch& launch, const void* const* arguments) = 0;

    bool starts_early_ = false;
};

/// Each queue runs in order, and beside the others. Kernels are always on `work`.
enum class Queue : std::uint8_t { work, upload, download };

/// A place in a queue.
using Mark = std::shared_ptr<void>;

/// One card, and its queues.
class Context {
public:
    virtual ~Context() = default;

    virtual const Card& card() const = 0;
    virtual double available_bytes() = 0;
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void release(void* memory) noexcept = 0;
    /// Copies in any direction, and waits for it.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void clear(void* memory, std::size_t bytes) = 0;
    /// Waits for all queues.
    virtual void synchronize() = 0;
    /// Waits for those of other libraries too, before one of their arrays is read.
    virtual void synchronize_card() { synchronize(); }

    /// Page-locks host memory while the result lives, and gives its address on the card; null on failure.
    virtual std::shared_ptr<void> lock(void* memory, std::size_t bytes) = 0;
    virtual void queue_copy(Queue queue, void* to, const void* from, std::size_t bytes) = 0;
    virtual Mark mark(Queue queue) = 0;
    /// Holds back what is put on `queue` from now on, until `mark` has been passed.
    virtual void await(Queue queue, const Mark& mark) = 0;
    /// Holds back this thread until then.
    virtual void wait(const Mark& mark) = 0;
    /// Whether kernels find `memory` on this card. Throws InputError if it is on another.
    virtual bool holds(const void* memory) = 0;

    /// Makes a caller's `cudaStream_t` the queue `work`; null is the default stream. Call it first, if at
    /// all.
    virtual void adopt_stream(void* stream) = 0;
    /// The `cudaStream_t` of `work`, with the card made current on this thread.
    virtual void* stream() = 0;
    /// Throws if a kernel that was just launched could not start.
    virtual void check_launch() = 0;
    /// At least `bytes` of device memory, good until the next call.
    virtual void* scratch(std::size_t bytes) = 0;
    /// The same in the host's page-locked memory, where a queue's kernels or copies can leave their results.
    virtual void* mailbox(Queue queue, std::size_t bytes) = 0;

    /// The `extern "C"` function `kernel` of `source`. It compiles in the background.
    virtual Kernel& kernel(const std::string& source) = 0;
    /// Waits until every kernel asked for so far is ready to start.
    virtual void await_kernels() = 0;
};

std::shared_ptr<Context> open(const Card& card);

}  // namespace undula::gpu
