// Turns time steps into passes over the grid. This is arithmetic on plain numbers; no field is touched.
//
// A step alternates the linear flow (kinetic and rotation terms) with kicks. The linear flow is a few
// drifts, one axis each, and a kick shares its pass with the drifts on either side of it. The flow that
// ends a step is put off and joins the first of the next, so the state rests just after a kick.
#pragma once

#include <complex>
#include <deque>
#include <optional>
#include <vector>

#include "gpe/model.hpp"
#include "io/archive.hpp"

namespace undula::gpe {

/// exp(-i (duration kinetic (-Lap) - angle Lz)).
struct LinearFlow {
    double duration = 0;
    double angle = 0;
};

/// exp(-i (spread kinetic k^2 + shear r k)) along an axis, where r is the other coordinate in the plane of
/// rotation. Only damping makes the two complex.
struct AxisFlow {
    int axis = 0;
    std::complex<double> spread = 0;
    std::complex<double> shear = 0;
};

/// The potential terms, frozen at `time`, acting for `duration`. A coupling between components acts for
/// `lead` before them and for the rest after. That makes the step a composition of a first-order step and its
/// adjoint, which has the scheme's order for any number of terms.
struct PotentialFlow {
    double time = 0;
    double duration = 0;
    double lead = 0;
};

struct Pass {
    int axis = 0;
    std::optional<AxisFlow> before;
    std::optional<PotentialFlow> kick;
    std::optional<AxisFlow> after;

    /// Whether this is a drift that has nothing to do with a kick.
    bool is_plain_drift() const { return !kick && !after; }
};

/// Of the frame within one step, in radians.
inline constexpr double max_turn = 400;

/// The kicks in one step of an order.
int kicks_per_step(int order);

class Splitting {
public:
    /// With `turns_round`, the order of the axes alternates under rotation too. That saves no pass, but it
    /// halves the transposes between ranks that are cut along z.
    Splitting(int rank, const Model& model, const Evolution& evolution, bool turns_round = false);

    /// Appends a step's passes to `queue`, sharing the last one already there if it can.
    void step(double start, double dt, std::deque<Pass>& queue);

    /// Whether no step has been taken, so that the state is not in mid-step.
    bool is_closed() const { return pending_.duration == 0; }
    /// The drifts that would take the resting state to the end of its step.
    std::vector<AxisFlow> closing() const { return drifts(pending_); }
    /// Forgets them, for a state that has been replaced.
    void restart();
    /// Between steps, with an empty queue.
    void keep(const io::Archive& archive);

    /// The axes along which kicks fall.
    std::vector<int> kick_axes() const;

private:
    std::vector<AxisFlow> drifts(const LinearFlow& flow) const;
    void add_linear(double start, double duration);

    int rank_;
    std::complex<double> pace_;  ///< 1 - i damping.
    std::optional<Parameter> rotation_;
    bool alternates_;  ///< Whether the order of the axes turns round after each kick.
    std::vector<double> linear_weights_;
    std::vector<double> kick_weights_;

    LinearFlow pending_;
    bool from_x_ = false;  ///< Whether the next linear flow begins along x.
};

}  // namespace undula::gpe
