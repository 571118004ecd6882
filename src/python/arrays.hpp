// Arrays that change hands without a copy.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <utility>
#include <vector>

#include "device/device_array.hpp"

namespace undula::python {

namespace nb = nanobind;

/// Another library's array, by DLPack.
using Foreign = nb::ndarray<nb::ro, nb::c_contig>;

/// It holds `object` for Python.
template <class T>
nb::capsule owner_of(std::unique_ptr<T> object) {
    return {object.release(), [](void* held) noexcept { delete static_cast<T*>(held); }};
}

template <class T>
nb::object to_numpy(std::vector<T> values, const Extents& shape) {
    auto held = std::make_unique<std::vector<T>>(std::move(values));
    T* const first = held->data();
    const std::vector<std::size_t> sizes(shape.begin(), shape.end());
    return nb::ndarray<nb::numpy, T>(first, sizes.size(), sizes.data(), owner_of(std::move(held))).cast();
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
    const Index size = std::ssize(values);
    return to_numpy(std::move(values), {size});
}

/// A NumPy array if it is on the host, and otherwise a `GpuMemory`.
nb::object to_python(DeviceArray array);

/// NumPy's description of its numbers.
NumberType type_of(const Foreign& array);
/// What `Resources` calls the GPU that CUDA gives this number. Throws InputError if it cannot be used.
std::string gpu_name(int ordinal);
Device open_gpu(int ordinal);

void bind_arrays(nb::module_& module);

}  // namespace undula::python
