#pragma once

#include <span>
#include <vector>

#include "fdtd/tables.hpp"
#include "wave/plan.hpp"

namespace undula::wave {

/// Keeps what a scheme's kernels need beside the planes, and makes a scene of it for each window.
template <class Real>
class Stage {
public:
    Stage(const Scheme& scheme, const Plan& plan, const Device& device);

    const Scheme& scheme() const { return *scheme_; }
    const Device& device() const { return device_; }

    /// A copy that the device's kernels can read.
    template <class T>
    const T* keep(const std::vector<T>& table) {
        return tables_.keep(table);
    }

    /// Works out the signals for up to a batch of steps.
    void begin_batch(Index level, Index steps);
    /// What the receivers saw at the first `levels` of the batch.
    std::span<const double> samples(Index levels) const;

    Medium<Real> medium(const fdtd::Bank& bank) const;
    Scene<Real> scene(const fdtd::Bank& bank) const;

private:
    const Scheme* scheme_;
    Device device_;
    fdtd::Tables tables_;
    /// Kernels reach these two where they are: a step's few values are not worth a copy.
    HostBuffer signals_;
    HostBuffer samples_;
    Scene<Real> scene_;
};

/// The places in a scheme's injections, and in its probes, of those on some planes.
Range injections_on(const Scheme& scheme, const Range& planes);
Range probes_on(const Scheme& scheme, const Range& planes);

}  // namespace undula::wave
