// A state and its clock, in either precision, on either device.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "device/placement.hpp"
#include "gpe/measurement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

class Condensate {
public:
    virtual ~Condensate() = default;

    virtual const Problem& problem() const = 0;
    virtual double time() const = 0;

    /// Queues the steps up to `t`. Stopping at a multiple of dt on the way changes no bit.
    virtual void advance_to(double t) = 0;
    /// Waits until every step so far is done.
    virtual void settle() = 0;
    /// Throws RunError if the state is no longer finite. It costs one read of the state.
    virtual void check_finite() = 0;

    /// Throws RunError if the state is no longer finite.
    virtual Measurement measure() = 0;
    virtual std::vector<std::complex<double>> read(const Slab& slab) = 0;
    virtual void replace(std::span<const std::complex<double>> psi) = 0;
};

/// What `problem` needs, worked out without allocating anything.
Demand demand_of(const Problem& problem, const Resources& resources);

/// The state at t = 0. Throws InputError if a field is not finite or psi is zero.
std::unique_ptr<Condensate> make_condensate(const Problem& problem, const Device& device,
                                            Precision precision);

}  // namespace undula::gpe
