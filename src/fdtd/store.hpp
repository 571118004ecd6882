#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "device/host_buffer.hpp"
#include "fdtd/halos.hpp"
#include "fdtd/schedule.hpp"
#include "io/archive.hpp"

namespace undula::fdtd {

/// A grid's arrays, and the traffic that brings them to a rule. Their home is the device under a plain
/// schedule, and otherwise the host. Between calls, all planes are at home and at one level, the halos too.
class Store {
public:
    Store(const Device& device, const Layout& layout, const Schedule& schedule);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    ~Store();

    /// Sets some planes of an array to what `fill` writes, in host memory, over the zeros that all begin as.
    void write(std::size_t array, const Range& planes, const std::function<void(std::byte*)>& fill);
    /// Fills the halos, once every rank has written its own planes.
    void complete();
    /// Some planes of an array in host memory, good until the next call.
    const std::byte* read(std::size_t array, const Range& planes);

    /// The state, without its padding, so that any schedule and any team can load it.
    void keep(const io::Archive& archive);

    const Bank& home() const { return home_; }
    const Device& home_device() const { return home_device_; }
    /// False if copies are slow because the host would not page-lock the arrays.
    bool is_locked() const;

    /// Takes every plane from `level` through `steps` steps, and waits for it.
    void advance(Rule& rule, Index level, Index steps);

private:
    /// A tile that has been queued, or what is left of it to go home. Until it is `done`, it may be using its
    /// span of the window and of the host's planes.
    struct Visit {
        Index sweep = 0;
        int ring = 0;
        Index shift = 0;  ///< From a plane to its place in the ring, which it goes round and round.
        Range span;
        gpu::Mark done;
    };

    Bank allocate_bank(Index planes, bool state_only);
    std::byte* staging(Index bytes);
    void advance_beside_neighbours(Rule& rule, const Sweep& sweep);
    void fill_halo(const Range& planes);
    Visit place(const Sweep& sweep, const Tile& tile, Index n) const;
    Window window_of(const Visit& visit) const;
    void make_way(const Visit& visit, const Range& load);
    void queue_sweep(Rule& rule, const Sweep& sweep);

    Device device_;
    Device home_device_;
    Layout layout_;
    Schedule schedule_;
    WindowSize size_;
    std::vector<Buffer<std::byte>> device_memory_;
    std::vector<HostBuffer> host_memory_;
    std::optional<HostBuffer> staging_;
    Index staging_bytes_ = 0;
    Bank home_;
    std::vector<Bank> rings_;
    Bank spare_;
    std::optional<Halos> halos_;  ///< If other ranks have planes.

    std::deque<Visit> visits_;
    Index sweeps_ = 0;
    Index tiles_ = 0;
    Index planes_swept_ = 0;
};

/// Queues a copy of `planes` of the layout's arrays, or only of those that are state.
void copy_planes(const Device& device, gpu::Queue queue, const Layout& layout, const Bank& to,
                 const Bank& from, const Range& planes, bool state_only);

}  // namespace undula::fdtd
