#pragma once

#include <cstdint>
#include <string>

namespace undula {

enum class Precision : std::uint8_t { f64, f32 };

/// What a computation runs on.
struct Resources {
    std::string device = "auto";  ///< "cpu", "gpu", "gpu:N", or "auto" for a GPU where it pays.
    int threads = 0;              ///< CPU threads; 0 takes every core that the process may use.
    Precision precision = Precision::f64;
};

}  // namespace undula
