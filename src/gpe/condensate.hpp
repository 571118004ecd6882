// A state and its clock, in either precision, on either device.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "device/device_array.hpp"
#include "device/placement.hpp"
#include "gpe/measurement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

class Condensate {
public:
    virtual ~Condensate() = default;

    virtual const Problem& problem() const = 0;
    virtual const Device& device() const = 0;
    virtual double time() const = 0;
    /// The steps up to `t`. Throws InputError if they cannot be taken.
    virtual Index steps_until(double t) const = 0;
    virtual double time_after(Index steps) const = 0;

    /// Queues the steps up to `t`. Stopping at a multiple of dt on the way changes no bit.
    virtual void advance_to(double t) = 0;
    /// Waits until every step so far is done.
    virtual void settle() = 0;
    /// Throws RunError if the state is no longer finite. It costs one read of the state.
    virtual void check_finite() = 0;

    /// Throws RunError if the state is no longer finite.
    virtual Measurement measure() = 0;
    virtual std::vector<std::complex<double>> read(const Slab& slab) = 0;
    /// A copy of psi on the device, differentiated so many times along each axis.
    virtual DeviceArray derivative(const std::array<int, 3>& orders) = 0;

    /// Both throw InputError, and change nothing, unless the new state has a finite mass.
    virtual void replace(const Field& psi) = 0;
    /// From the device's memory, in the state's own precision.
    virtual void replace(const void* psi) = 0;
    /// The same state and time under another model or time step.
    virtual std::unique_ptr<Condensate> under(const Problem& problem) = 0;
};

/// What `problem` needs, worked out without allocating anything.
Demand demand_of(const Problem& problem, const Resources& resources);

/// The state at t = 0. Throws InputError if a field is not finite or psi is zero.
std::unique_ptr<Condensate> make_condensate(const Problem& problem, const Device& device,
                                            Precision precision);

}  // namespace undula::gpe
