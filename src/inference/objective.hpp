#pragma once

#include "device/device.hpp"

namespace undula::inference {

inline constexpr int max_dimensions = 16;

/// [dimension][point], in a device's memory. The stride is padded to whole vectors, and so is any result.
struct Points {
    const double* values;
    Index count;
    Index stride;
};

/// A chi^2 that a device computes for many points at once.
class Objective {
public:
    virtual ~Objective() = default;

    virtual const Device& device() const = 0;
    virtual int dimensions() const = 0;
    /// Enough points to keep the device busy for a moment.
    virtual Index batch() const = 0;
    /// Not a number where there is none. A GPU may return before it is done.
    virtual void chi2(const Points& points, double* chi2) = 0;
};

}  // namespace undula::inference
