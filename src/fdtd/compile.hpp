// The solvers' kernels depend on the case, so they are compiled at run time.
#pragma once

#include <string>

#include "device/device.hpp"

namespace undula::fdtd {

/// A kernel of one `statement`. That sees the solver's namespace, the type `Real`, the argument `pass`, and
/// the block's memory `shared`.
struct KernelText {
    const char* solver;
    const char* header;  ///< In the solver's folder.
    int value_bytes;
    std::string argument;  ///< The type of `pass`.
    std::string statement;
    int threads;
    int blocks = 1;  ///< That must fit on a multiprocessor, which limits the registers.
};

gpu::Kernel& compile(const Device& device, const KernelText& text);

}  // namespace undula::fdtd
