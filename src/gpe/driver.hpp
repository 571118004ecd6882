#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/host.hpp"
#include "core/listener.hpp"
#include "gpe/condensate.hpp"
#include "gpe/watchdog.hpp"
#include "undula/case.hpp"

namespace undula::gpe {

/// A condensate that its user steps, inspects and changes: what both languages' `Simulation` stand on.
/// A call whose arguments are refused has changed nothing.
class Driver {
public:
    /// The case needs no `evolve.t_end`.
    Driver(Case description, const Resources& resources, const Listener& listener = {});

    const Grid& grid() const { return condensate_->problem().grid; }
    const Device& device() const { return condensate_->device(); }
    Precision precision() const { return precision_; }
    double time() const { return condensate_->time(); }

    /// A few steps cost no more than they do in a run, so they are only queued. A state that is no longer
    /// finite throws RunError a little later, and whenever it is read.
    void advance_to(double t, const Listener& listener = {});
    void check_finite();
    Observables observables(const Listener& listener = {});
    std::vector<std::complex<double>> read(const Slab& slab) { return condensate_->read(slab); }
    /// Psi itself, if there are no orders.
    DeviceArray derivative(std::span<const int> orders);

    void replace(const Array& psi);
    /// From the device's memory, in the state's own precision.
    void replace_on_device(const void* psi);
    /// Changes a key of the model, of the time step or a constant. The state and the time stay.
    void set(std::string_view key, Value value, const Listener& listener = {});

private:
    void count(Index kicks, const Listener& listener);

    Case description_;
    Precision precision_;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
    Pace pace_;
    Stopwatch since_look_;
    Index unchecked_kicks_ = 0;
    Index unmeasured_kicks_ = 0;
};

}  // namespace undula::gpe
