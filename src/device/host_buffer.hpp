#pragma once

#include <cstddef>
#include <memory>

#include "core/portable.hpp"
#include "device/buffer.hpp"

namespace undula {

/// Host memory that serves a device. It starts out as zeros. For a GPU it is page-locked, so that copies
/// run beside kernels at the link's full speed, and kernels can reach it themselves.
class HostBuffer {
public:
    HostBuffer(const Device& device, Index bytes);

    std::byte* data() const { return memory_.data(); }
    /// False if the system would not lock the pages. Copies still work, but slowly.
    bool is_locked() const { return locked_ != nullptr; }
    /// Where the device's kernels find `data()`. Throws RunError if they cannot.
    std::byte* device_address() const;

private:
    Buffer<std::byte> memory_;
    std::shared_ptr<void> locked_;  ///< Holds the device's address.
};

/// Times copies of `bytes` to and from a GPU at once, and returns the bytes a second that go each way.
double measure_link(const Device& device, Index bytes);

}  // namespace undula
