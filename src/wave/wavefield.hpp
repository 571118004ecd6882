#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/device_array.hpp"
#include "fdtd/survey.hpp"
#include "io/archive.hpp"
#include "wave/plan.hpp"

namespace undula::wave {

/// The state of a wave problem, in either precision and under any schedule. Looking at it changes no bit.
/// If ranks share it, all make each call, and the first gets the samples and the values.
class Wavefield {
public:
    virtual ~Wavefield() = default;

    virtual const Scheme& scheme() const = 0;
    virtual const Plan& plan() const = 0;
    /// False if copies to a GPU are slow because the host would not page-lock the grid.
    virtual bool is_locked() const = 0;
    virtual Index level() const = 0;

    /// Takes up to a batch of steps. Returns, for each level that it left, the value at every receiver.
    virtual std::span<const double> advance(Index steps) = 0;
    /// The value at every receiver now.
    virtual std::vector<double> samples() = 0;

    /// Some planes of u as the user's grid has them, with the nodes that a periodic axis repeats.
    virtual void read(const Slab& slab, std::span<double> values) = 0;
    /// All of it, in its own precision, on the device where it is at home.
    virtual DeviceArray snapshot() = 0;
    virtual fdtd::Survey survey() = 0;
    /// The largest size of u. Throws RunError if it is not finite.
    virtual double largest() = 0;
    /// It throws so rather than save such a field.
    virtual void keep(const io::Archive& archive) = 0;
};

/// Takes the memory, and sets up levels 0 and -1. Throws InputError if a field is not finite.
std::unique_ptr<Wavefield> make_wavefield(Scheme scheme, Plan plan, const Device& device);
/// Under the best plan.
std::unique_ptr<Wavefield> make_wavefield(Scheme scheme, const Device& device);

}  // namespace undula::wave
