#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/portable.hpp"
#include "device/device.hpp"

namespace undula {

/// An array in a device's memory. It starts out uninitialised; an empty one has a null `data()`.
template <class T>
class Buffer {
public:
    Buffer(const Device& device, Index size)
        : data_(size > 0 ? static_cast<T*>(device.allocate(size * sizeof(T))) : nullptr, Release{device}),
          size_(size) {}

    Buffer(const Device& device, const std::vector<T>& values) : Buffer(device, std::ssize(values)) {
        write(0, values);
    }

    T* data() const { return data_.get(); }
    Index size() const { return size_; }
    const Device& device() const { return data_.get_deleter().device; }

    void write(Index first, std::span<const T> values) {
        device().copy(static_cast<void*>(data() + first), static_cast<const void*>(values.data()),
                      values.size_bytes());
    }

    std::vector<T> read() const { return read(0, size_); }
    std::vector<T> read(Index first, Index count) const {
        std::vector<T> values(count);
        device().copy(values.data(), data() + first, count * sizeof(T));
        return values;
    }

private:
    struct Release {
        Device device;
        void operator()(T* memory) const { device.release(static_cast<void*>(memory)); }
    };

    std::unique_ptr<T, Release> data_;
    Index size_;
};

/// As `Device::download`.
template <class T>
std::vector<T> download(const Device& device, const T* values, Index count) {
    constexpr Index at_once = (4 << 20) / sizeof(T);
    std::vector<T> copy;
    copy.reserve(count);
    for (Index first = 0; first < count; first += at_once) {
        const Index length = std::min(at_once, count - first);
        const auto* const piece = static_cast<const T*>(device.download(values + first, length * sizeof(T)));
        copy.insert(copy.end(), piece, piece + length);
    }
    return copy;
}

}  // namespace undula
