// A state and its clock within one stage, in either precision, on either device.
#pragma once

#include <complex>
#include <future>
#include <memory>
#include <span>
#include <vector>

#include "device/device_array.hpp"
#include "gpe/images.hpp"
#include "gpe/measurement.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

class Condensate {
public:
    virtual ~Condensate() = default;

    virtual const Stage& stage() const = 0;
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

    /// Replaces the state with the lowest that the search finds under the model as it is now.
    virtual Relaxation relax(const Search& search, const io::Bookmark& bookmark) = 0;

    /// Throws RunError if the state is no longer finite. It leaves out the vortices.
    virtual Measurement measure() = 0;
    virtual std::vector<Vortex> vortices() = 0;
    /// Those of the present state, to be fetched before a later one is read. `settle` looks for them while it
    /// waits for the device.
    virtual std::future<std::vector<Vortex>> vortices_later() = 0;
    virtual double integrate(const Formula& integrand) = 0;
    /// It is good until the state changes.
    virtual Image image(FrameField field, const Grid& grid, const Listener& listener) = 0;
    /// A copy of psi on the device, differentiated so many times along each axis.
    virtual DeviceArray derivative(const std::array<int, 3>& orders) = 0;

    /// Both throw InputError, and change nothing, unless the new state has a finite mass.
    virtual void replace(const Initial& initial, const Listener& listener) = 0;
    /// From the device's memory, in the state's own precision.
    virtual void replace(const void* psi) = 0;
    /// The same state and time under another model or time step.
    virtual std::unique_ptr<Condensate> under(const Stage& stage) = 0;
    virtual AnyState snapshot() = 0;

    /// The state as it rests between two steps, and its clock. Throws RunError rather than save one that is
    /// not finite.
    virtual void keep(const io::Archive& archive) = 0;
    /// For a warm start: psi with its grid.
    virtual void save_shape(const io::Archive& archive) = 0;
    /// Takes that psi's shape, from any grid, and keeps the present masses. It changes nothing if the axes or
    /// the components do not match.
    virtual void load_shape(const io::Archive& archive) = 0;
};

/// The shape of a state as users see it: the components first, if there are several.
Extents extents_of(const Stage& stage);

/// The state at t = 0. Throws InputError if a field is not finite or psi is zero.
std::unique_ptr<Condensate> make_condensate(const Problem& problem, const Device& device, Precision precision,
                                            const Listener& listener = {});

/// One that has yet to load its state.
std::unique_ptr<Condensate> empty_condensate(const Stage& stage, const Device& device, Precision precision);

/// A stage as it begins at time `t`, with `earlier` moved to its grid and given its noise.
std::unique_ptr<Condensate> begin_stage(const Stage& stage, const AnyState& earlier, double t,
                                        const Listener& listener);

}  // namespace undula::gpe
