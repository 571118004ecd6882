#pragma once

#include <utility>

#include "core/array.hpp"
#include "device/buffer.hpp"

namespace undula {

/// Real or complex values for another library to take over, with the last index fastest.
struct DeviceArray {
    DeviceArray(const Device& device, Extents extents, NumberType numbers)
        : shape(std::move(extents)), type(numbers), memory(device, product(shape) * type.value_bytes()) {}

    template <class T>
    T* data() const {
        return reinterpret_cast<T*>(memory.data());
    }

    Extents shape;
    NumberType type;
    Buffer<std::byte> memory;
};

}  // namespace undula
