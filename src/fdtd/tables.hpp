#pragma once

#include <span>
#include <vector>

#include "device/host_buffer.hpp"

namespace undula::fdtd {

/// Holds what kernels need beside the planes: in the device's memory, or in the host's, where they reach it.
class Tables {
public:
    /// A table's address for the kernels, and for `Device::copy`.
    template <class T>
    struct Place {
        T* for_kernels = nullptr;
        T* for_copies = nullptr;
    };

    Tables(const Device& device, bool on_device) : device_(device), on_device_(on_device && device.gpu()) {}

    /// Where the tables are.
    Device home() const { return on_device_ ? device_ : Device(device_.threads(), device_.instructions()); }

    /// Room that starts out as zeros.
    template <class T>
    Place<T> add(Index count) {
        const Index bytes = count * Index{sizeof(T)};
        if (bytes == 0) return {};
        if (on_device_) {
            T* const memory = reinterpret_cast<T*>(buffers_.emplace_back(device_, bytes).data());
            device_.gpu()->clear(memory, bytes);
            return {memory, memory};
        }
        const HostBuffer& buffer = host_buffers_.emplace_back(device_, bytes);
        return {reinterpret_cast<T*>(buffer.device_address()), reinterpret_cast<T*>(buffer.data())};
    }

    template <class T>
    void write(const Place<T>& place, std::span<const T> values) const {
        if (!values.empty()) home().copy(place.for_copies, values.data(), values.size_bytes());
    }

    /// A copy that the kernels can read; null if it is empty.
    template <class T>
    const T* keep(std::span<const T> values) {
        const Place<T> place = add<T>(std::ssize(values));
        write(place, values);
        return place.for_kernels;
    }
    template <class T>
    const T* keep(const std::vector<T>& values) {
        return keep(std::span<const T>(values));
    }

private:
    Device device_;
    bool on_device_;
    std::vector<Buffer<std::byte>> buffers_;
    std::vector<HostBuffer> host_buffers_;
};

}  // namespace undula::fdtd
