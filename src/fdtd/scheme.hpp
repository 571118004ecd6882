// A problem on its grid, before anything is allocated. Each solver derives its own, and `run` or a `Driver`
// does the rest.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "fdtd/problem.hpp"
#include "fdtd/sampling.hpp"
#include "undula/resources.hpp"

namespace undula::io {
class Job;
struct Plan;
}  // namespace undula::io

namespace undula::fdtd {

class Wavefield;

struct ProfilePlan {
    int source = 0;
    Box box;
    std::size_t array = 0;
};

/// What has become of a source on the grid.
struct Effect {
    bool acts = false;
    bool is_widespread = false;  ///< Whether its profile spans most of the grid.
};

struct Accuracy {
    double fewest_points = 13;  ///< In a wavelength. With fewer, the phase speed is wrong by over 1 %.
    bool can_rise = false;      ///< Whether `scheme.order` can.
    bool is_exact = false;
    const char* units = "check the units of the box, the speed and the signal";  ///< For a wave below a cell.
};

struct Scheme {
    int value_bytes = 8;
    int reach = 1;
    std::array<Line, 3> lines;
    Index pitch = 1;
    Layout layout;

    bool is_sampled = false;  ///< Whether only parts of the fields were read, so that it serves only a plan.
    Extremes speed;
    double dt = 0;
    Index steps = 0;
    double pml_frequency = 0;
    std::vector<Signal::Character> signals;  ///< For each source.
    std::vector<Effect> effects;             ///< Likewise.
    std::vector<ProfilePlan> profiles;       ///< The soft ones first.

    Scheme() = default;
    Scheme(const Scheme&) = default;
    Scheme(Scheme&&) = default;
    Scheme& operator=(const Scheme&) = default;
    Scheme& operator=(Scheme&&) = default;
    virtual ~Scheme() = default;

    virtual const Problem& common() const = 0;
    virtual std::string method() const = 0;
    virtual Accuracy accuracy() const { return {}; }
    /// The least phase speed at a frequency.
    virtual double slowest_at(double /*frequency*/) const { return speed.least; }
    /// What could make this case unstable in spite of its step, and the cure. Empty if nothing could.
    virtual std::string hazard() const { return {}; }
    /// The case's fields besides the profiles. Some may be null.
    virtual std::vector<FieldPointer> media() const = 0;
    virtual std::vector<FieldPointer> initial_fields() const = 0;
    virtual bool takes_spectra() const { return !common().receivers.empty(); }
    /// Warns of likely mistakes in the solver's own keys.
    virtual void check(io::Job&) const {}
    /// Adds what the solver's own monitors will write.
    virtual void add_outputs(io::Plan&) const {}
    virtual Gear cpu_gear(int threads) const = 0;
    /// Throws InputError if the case's cap on memory is too tight.
    virtual Plan plan_on(const Device& device) const = 0;
    /// Takes the memory, and sets up level 0. Throws InputError if a field is not finite.
    virtual std::unique_ptr<Wavefield> start(const Device& device) && = 0;

    const Grid& grid() const { return common().grid; }
    int rank() const { return grid().rank; }
    Box stored_nodes() const { return {{lines[0].all(), lines[1].all(), lines[2].all()}}; }
    Box free_nodes(int component) const { return common().components[component].free_nodes(lines, rank()); }
    /// On a periodic axis, a patch's planes recur, and a window may hold any of their images.
    Box in_window(Box box) const {
        if (lines[0].periodic()) box[0] = {-far, far};
        return box;
    }
    /// The plane that has the values of a place within reach of this rank's.
    Index held_as(Index place) const {
        return (layout.is_shared() ? lines[0].stored(place) : lines[0].fold(place)).node;
    }
    bool is_excited() const {
        return !signals.empty() ||
               std::ranges::any_of(initial_fields(), [](const auto& f) { return f != nullptr; });
    }
    /// That the slowest wave takes along each axis in turn.
    double crossing_time() const;
    /// Of the Ricker wavelets and the tables. A formula does not say when it ends.
    double end_of_wavelets() const;
    bool is_held_by_profile(int component, const Node& node) const;
    /// Of x, y or z.
    Cpml cpml(int axis) const;

    // The stages of setting one up, in their order.

    /// Begins the layout with so many `fields` of state. In a `hurry`, and where the host cannot hold those
    /// anyway, a large grid `is_sampled`.
    void lay_out(Precision precision, int fields, bool hurry, const Team& team);
    /// Once the speeds are known. Throws InputError, with the `reason`, if the step is past the `limit`.
    void set_clock(double limit, const std::string& reason);
    std::size_t add_field(bool is_state);
    std::size_t add_array(const Range& planes, Index plane_values, bool is_state);
    /// Each is stored on the box in which it is not zero, or on a periodic x axis on that box's rows and
    /// columns of every plane.
    void add_profiles(int threads, const Team& team);

    // The parts of a plan.

    /// The most steps in a row, between two moments at which all planes must be at one level. `channels` are
    /// the values that go to and from the kernels in each step.
    Index longest_stretch(double channels) const;
    Plan plan_on_cpu(const Device& device, Index batch) const;
    /// With the `host_bytes` that the rule needs beside the planes.
    Footprint footprint(const Plan& plan, const Device& device, double host_bytes) const;
    /// `output_bytes` is host memory that the caller needs besides.
    Demand demand(const Resources& resources, double output_bytes = 0) const;
};

/// Never upwards, which could take a step at the stability limit past it.
template <class Real>
Real rounded_down(double positive) {
    const auto nearest = static_cast<Real>(positive);
    return nearest > positive ? std::nextafter(nearest, Real{0}) : nearest;
}

}  // namespace undula::fdtd
