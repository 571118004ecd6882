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
    /// The last stage needs no `t_end`.
    Driver(Case description, const Resources& resources, const Listener& listener = {});

    const Grid& grid() const { return condensate_->stage().grid; }
    /// Of psi.
    Extents extents() const { return extents_of(condensate_->stage()); }
    const Device& device() const { return condensate_->device(); }
    Precision precision() const { return precision_; }
    double time() const { return condensate_->time(); }

    /// Throws RunError if the cloud collapses or the search does not converge.
    GroundState ground_state(const Listener& listener = {});
    /// Those of the last search.
    const Value::List& starts() const { return starts_; }

    /// A stage lasts until a step goes past its end, and the last one for ever.
    /// A few steps cost no more than they do in a run, so they are only queued. A state that is no longer
    /// finite throws RunError a little later, and whenever it is read.
    void advance_to(double t, const Listener& listener = {});
    void check_finite();
    Observables observables(const Listener& listener = {});
    std::vector<Vortex> vortices();
    Image psi();
    /// Psi itself, if there are no orders.
    DeviceArray derivative(std::span<const int> orders);

    void replace(const Array& psi);
    /// From the device's memory, in the state's own precision.
    void replace_on_device(const void* psi);
    /// Changes a key of the model, the gas, the search or the time step, or a constant. The state and the
    /// time stay.
    void set(std::string_view key, Value value, const Listener& listener = {});

private:
    /// Says whether it got there.
    bool advance_in_stage(double t, const Listener& listener);
    void enter_next_stage(const Listener& listener);
    /// Where in the case a key has to be set, to count in the present stage.
    std::string place_of(std::string_view key) const;
    /// A listener may use the simulation between steps, but a search cannot allow that.
    void require_no_search() const;
    /// For one that is no longer the case's start, and has none of its noise.
    void note_new_state();
    Observables inspect(const Listener& listener);
    /// Checks or measures the state, if enough kicks have gone by.
    void count_kicks(Index kicks, const Listener& listener);

    Case description_;
    Precision precision_;
    Problem problem_;
    std::size_t stage_ = 0;
    std::unique_ptr<Condensate> condensate_;
    Watchdog watchdog_;
    Value::List starts_;
    bool is_searching_ = false;
    Pace pace_;
    Stopwatch since_look_;
    Index unchecked_kicks_ = 0;
    Index unmeasured_kicks_ = 0;
};

}  // namespace undula::gpe
