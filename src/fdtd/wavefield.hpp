#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "device/device_array.hpp"
#include "device/trace.hpp"
#include "fdtd/scheme.hpp"
#include "fdtd/store.hpp"
#include "fdtd/survey.hpp"
#include "undula/error.hpp"

namespace undula::fdtd {

/// A solver's side of a wavefield: its rule on one device, with its sources and monitors.
class Dynamics {
public:
    virtual ~Dynamics() = default;

    virtual const Scheme& scheme() const = 0;
    virtual const Plan& plan() const = 0;
    /// The array of the layout that has a component at a level.
    virtual std::size_t array_of(int component, Index level) const = 0;
    /// Writes this rank's planes.
    virtual void fill(Store& store) = 0;

    /// These are as in `Wavefield`.
    virtual std::span<const double> advance(Store& store, Index level, Index steps) = 0;
    virtual std::vector<double> samples(Store& store, Index level) = 0;
    /// Whatever state is not in the planes.
    virtual void keep(const io::Archive&) {}
    virtual void report(Store&, Index /*level*/, io::Job&) {}
};

/// The state of a problem, in either precision and under any schedule. Looking at it changes no bit.
/// If ranks share it, all make each call, and the first gets the samples and the values.
class Wavefield {
public:
    Wavefield(std::unique_ptr<Dynamics> dynamics, const Device& device);

    const Scheme& scheme() const { return dynamics_->scheme(); }
    const Plan& plan() const { return dynamics_->plan(); }
    /// False if copies to a GPU are slow because the host would not page-lock the grid.
    bool is_locked() const { return store_.is_locked(); }
    Index level() const { return level_; }

    /// Takes up to a batch of steps. Returns, for each level that it left, the value at every receiver.
    std::span<const double> advance(Index steps);
    /// The value at every receiver now.
    std::vector<double> samples() { return dynamics_->samples(store_, level_); }
    /// Adds what the solver's own monitors have seen to the results.
    void report(io::Job& job) { dynamics_->report(store_, level_, job); }

    /// Some planes of a component as the user's grid has them, with the nodes that a periodic axis repeats.
    void read(int component, const Slab& slab, std::span<double> values);
    /// All of it, in its own precision, on the device where it is at home.
    DeviceArray snapshot(int component);
    /// These two go over the components that do not lag, inside the box. They throw RunError if a value is
    /// not finite.
    Survey survey();
    double largest();
    /// It throws so rather than save such a field.
    void keep(const io::Archive& archive);

private:
    const Team& team() const { return device_.team(); }
    const Planes<std::byte>& home_of(int component) const;
    IndexBox own_nodes() const;
    void read_own(int component, const IndexBox& box, std::span<double> values);
    void check_finite(double value) const;

    Device device_;
    std::unique_ptr<Dynamics> dynamics_;
    Store store_;
    Index level_ = 0;
};

/// With `Own<Real>(scheme, plan, device)` as its dynamics.
template <template <class> class Own, class OwnScheme, class OwnPlan>
std::unique_ptr<Wavefield> make_wavefield(OwnScheme scheme, OwnPlan plan, const Device& device) {
    const Trace trace("set up");
    if (scheme.is_sampled)
        throw InputError("the host had too little memory for the grid a moment ago; try again");
    plan.schedule.height = device.team().min(plan.schedule.height);  // any lower one does as well
    if (scheme.value_bytes == sizeof(float))
        return std::make_unique<Wavefield>(
            std::make_unique<Own<float>>(std::move(scheme), std::move(plan), device), device);
    return std::make_unique<Wavefield>(
        std::make_unique<Own<double>>(std::move(scheme), std::move(plan), device), device);
}

}  // namespace undula::fdtd
