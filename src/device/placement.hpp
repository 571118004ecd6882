// Chooses the device for a computation, and checks that it fits before anything is allocated.
#pragma once

#include <functional>
#include <string>

#include "device/device.hpp"
#include "undula/resources.hpp"

namespace undula {

/// Sizes are doubles, because an absurd case can overflow 64 bits.
struct Footprint {
    double host_bytes = 0;
    double device_bytes = 0;
};

struct Demand {
    /// May throw InputError, if the computation cannot be arranged on that device.
    std::function<Footprint(const Device&)> footprint = [](const Device&) { return Footprint{}; };
    bool gpu_pays = false;  ///< Whether the work outweighs starting a GPU.
    /// What a message advises if it does not fit.
    std::string cure = "use fewer points, single precision, fewer rows of output or a larger machine";
};

struct Placement {
    Device device;
    Footprint footprint;
    std::string shortage;  ///< Empty if the computation fits; otherwise the bytes needed and available.
    std::string warning;   ///< Why "auto" has passed over a GPU that is there and would pay, if it has.
};

/// The threads that `resources` asks for. Throws InputError if that makes no sense.
int threads_of(const Resources& resources, const Seat& seat = {});

/// The part of the free memory on a device that is this rank's.
double available_bytes(const Device& device);

/// For work that a device, once chosen, takes on later.
Placement place_on(const Device& device, const Demand& demand);

/// Throws InputError if `resources` makes no sense or names a GPU that is not there.
/// All of a team get the same kind of device, and each a card by its place on its machine.
Placement place(const Resources& resources, const Demand& demand, const Team& team = {});

}  // namespace undula
