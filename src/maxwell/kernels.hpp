// Builds the solver's kernels, which are all compiled at run time.
#pragma once

#include <string>

#include "device/device.hpp"
#include "maxwell/launch.hpp"

namespace undula::maxwell {

/// A kernel with a thread for each item of a body from points.hpp, whose type is called `name`.
class ItemKernel {
public:
    ItemKernel() = default;
    ItemKernel(const Device& device, const std::string& name, int value_bytes);

    template <class Body>
    void operator()(const Body& body) const {
        (*kernel_)({.blocks = ceil_div<Index>(body.count, item_threads), .threads = item_threads}, body);
    }

private:
    gpu::Kernel* kernel_ = nullptr;
};

gpu::Kernel& half_step_kernel(const Device& device, const Build& build, int value_bytes, Kind kind);
gpu::Kernel& march_kernel(const Device& device, const Build& build, int value_bytes);

}  // namespace undula::maxwell
