#include "python/arrays.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

#include "device/placement.hpp"
#include "python/gil.hpp"
#include "undula/error.hpp"

namespace undula::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Kind {
    Code code;
    char letter;
};
constexpr auto kinds = std::to_array<Kind>(
    {{Code::Bool, 'b'}, {Code::Int, 'i'}, {Code::UInt, 'u'}, {Code::Float, 'f'}, {Code::Complex, 'c'}});

template <class Framework>
nb::object view(const DeviceArray& array, nb::handle owner) {
    const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
    const nb::dlpack::dtype type{
        .code = static_cast<std::uint8_t>(std::ranges::find(kinds, array.type.kind, &Kind::letter)->code),
        .bits = static_cast<std::uint8_t>(8 * array.type.value_bytes()),
        .lanes = 1};
    const gpu::Context* const gpu = array.memory.device().gpu();
    return nb::ndarray<Framework>(array.memory.data(), shape.size(), shape.data(), owner, nullptr, type,
                                  gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                  gpu ? gpu->card().ordinal : 0)
        .cast();
}

nb::object download(const Device& device, const void* memory, const Extents& shape, const NumberType& type) {
    DeviceArray copy(Device(1), shape, type);
    {
        const WithoutGil released;
        device.copy(copy.memory.data(), memory, copy.memory.size());
    }
    return to_python(std::move(copy));
}

}  // namespace

nb::object to_python(DeviceArray array) {
    if (array.memory.device().gpu()) return nb::cast(std::move(array), nb::rv_policy::move);
    auto held = std::make_unique<DeviceArray>(std::move(array));
    const DeviceArray& values = *held;
    return view<nb::numpy>(values, owner_of(std::move(held)));
}

NumberType type_of(const Foreign& array) {
    const auto found = std::ranges::find(kinds, static_cast<Code>(array.dtype().code), &Kind::code);
    if (found == kinds.end())
        throw InputError("the array's numbers are of a type that NumPy lacks; convert them to float32");
    return NumberType::named(fmt::format("={}{}", found->letter, array.itemsize()));
}

std::string gpu_name(int ordinal) {
    const gpu::Survey survey = gpu::survey();
    const auto card = std::ranges::find(survey.cards, ordinal, &gpu::Card::ordinal);
    if (card != survey.cards.end()) return fmt::format("gpu:{}", card - survey.cards.begin());
    throw InputError(
        fmt::format("the array is on a GPU that cannot be used ({}); copy it to the host", survey.obstacle));
}

Device open_gpu(int ordinal) {
    return place({.device = gpu_name(ordinal)}, {}).device;
}

void bind_arrays(nb::module_& module) {
    nb::class_<DeviceArray>(module, "GpuMemory")
        .def_ro("shape", &DeviceArray::shape)
        .def_prop_ro("dtype",
                     [](const DeviceArray& self) {
                         return fmt::format("{}{}", self.type.kind, self.type.value_bytes());
                     })
        .def_prop_ro(
            "address",
            [](const DeviceArray& self) { return reinterpret_cast<std::uintptr_t>(self.memory.data()); })
        .def_prop_ro("ordinal",
                     [](const DeviceArray& self) { return self.memory.device().gpu()->card().ordinal; })
        .def("exported", [](const DeviceArray& self) { return view<nb::array_api>(self, nb::find(self)); })
        .def("upload",
             [](DeviceArray& self, const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& values) {
                 const Device& device = self.memory.device();
                 device.gpu()->synchronize_card();
                 device.copy(self.memory.data(), values.data(),
                             std::min<std::size_t>(values.nbytes(), self.memory.size()));
             })
        .def("download", [](const DeviceArray& self) {
            return download(self.memory.device(), self.memory.data(), self.shape, self.type);
        });

    module.def("download", [](const Foreign& array) {
        const Device device = open_gpu(array.device_id());
        device.gpu()->synchronize_card();
        return download(device, array.data(), {array.shape_ptr(), array.shape_ptr() + array.ndim()},
                        type_of(array));
    });
}

}  // namespace undula::python
