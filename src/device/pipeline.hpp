// Takes pieces of work from the host through a device and back.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "device/host_buffer.hpp"
#include "device/placement.hpp"

namespace undula {

/// On a GPU, one piece goes up, one is worked on and one comes down at the same time, while the host fills
/// and drains others. On the CPU the steps take turns, and nothing is copied.
class Pipeline {
public:
    struct Size {
        Index pieces = 1;
        Index in_bytes = 0;  ///< Of each piece.
        Index out_bytes = 0;
        bool in_place = false;  ///< Whether the work writes over its input.
    };

    /// Each is called for one piece after another.
    struct Steps {
        std::function<void(Index piece, std::byte* in)> fill;
        /// With arrays on the device. It need only queue the work.
        std::function<void(const std::byte* in, std::byte* out)> work;
        /// Returning false stops the pipeline.
        std::function<bool(Index piece, const std::byte* out)> drain;
    };

    static Footprint footprint(const Device& device, const Size& size);

    Pipeline(const Device& device, const Size& size);

    /// Takes the first `pieces` through. Returns whether all were drained.
    bool run(Index pieces, const Steps& steps);

private:
    struct Slot {
        Buffer<std::byte> in;
        Buffer<std::byte> out;  ///< Empty if the work is in place.

        std::byte* result() const { return out.size() > 0 ? out.data() : in.data(); }
    };

    bool run_on_gpu(Index pieces, const Steps& steps);

    Device device_;
    Size size_;
    std::vector<Slot> slots_;
    std::vector<HostBuffer> staging_;  ///< For each slot of a GPU: its input, and later its result.
};

}  // namespace undula
