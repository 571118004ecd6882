#pragma once

#include <memory>

#include "core/listener.hpp"
#include "fdtd/wavefield.hpp"

namespace undula::fdtd {

/// A wave that its user steps and inspects: what both languages' `Simulation` stand on.
class Driver {
public:
    /// The scheme is that of `description`.
    Driver(Scheme&& scheme, const Case& description, const Resources& resources, const Listener& listener);

    const Grid& grid() const { return field_->scheme().grid(); }
    const Device& device() const { return device_; }
    double dt() const { return field_->scheme().dt; }
    Index steps() const { return steps_; }
    double time() const { return static_cast<double>(steps()) * dt(); }

    /// Takes whole steps until the time is at least `t`. Steps share their passes through memory, so those
    /// that do not fill one wait for the next call. A field that is no longer finite throws RunError a little
    /// later, and whenever it is read.
    void advance_to(double t, const Listener& listener = {});
    /// For reading.
    Wavefield& checked_field();
    /// All of a component, on the host.
    std::vector<double> values(int component);

private:
    void take(Index steps);
    void check();

    Device device_{1};
    std::unique_ptr<Wavefield> field_;
    Index steps_ = 0;     ///< With those that wait.
    double seconds_ = 0;  ///< Spent stepping.
    Index checked_level_ = 0;
};

}  // namespace undula::fdtd
