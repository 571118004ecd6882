// A case of Maxwell's equations on its grid: the time step, and what each node's update consists of.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "fdtd/scheme.hpp"
#include "maxwell/matter.hpp"
#include "maxwell/points.hpp"
#include "maxwell/surfaces.hpp"

namespace undula::maxwell {

struct LayerPlan {
    int axis = 0;  ///< x, y or z.
    int side = 0;
    Box box;
    std::size_t array = 0;

    /// Of a place along its `normal`, a memory axis: from 0 at the inner edge to 1 at the wall.
    double depth_at(int normal, double place) const {
        const double share =
            (place - static_cast<double>(box[normal].begin)) / static_cast<double>(box[normal].size());
        return side == 0 ? 1 - share : share;
    }
};

struct PolePlan {
    int pole = 0;
    Box box;
    std::size_t array = 0;  ///< Of its state. The strengths are in the next.
};

/// The uniform medium in which a plane wave travels.
struct Background {
    double epsilon = 1;
    double mu = 1;
    bool has_lost_exit = false;  ///< Whether the box was opened at its far end, where the medium is another.
    bool leaves_out_matter = false;  ///< Whether there is another medium outside the box.
};

/// The layout's first six arrays are the components.
struct Scheme final : fdtd::Scheme {
    Problem problem;
    Matter matter;
    /// The first of three arrays for each kind of coefficient in a `Medium`, unless it is uniform.
    std::array<std::optional<std::size_t>, 3> coefficient_arrays;
    std::vector<LayerPlan> layers;
    std::vector<PolePlan> poles;
    Surfaces surfaces;
    std::vector<Injection> injections;    ///< Of the point sources.
    std::vector<Background> backgrounds;  ///< For each plane wave.

    const fdtd::Problem& common() const override { return problem; }
    std::string method() const override { return "Yee's scheme"; }
    fdtd::Accuracy accuracy() const override {
        return {.units = "c is 1, so a frequency is one over a wavelength in the unit of the box"};
    }
    double slowest_at(double frequency) const override;
    std::string hazard() const override;
    std::vector<FieldPointer> media() const override;
    std::vector<FieldPointer> initial_fields() const override {
        return {problem.initial.begin(), problem.initial.end()};
    }
    bool takes_spectra() const override { return !problem.receivers.empty() || !problem.fluxes.empty(); }
    void check(io::Job& job) const override;
    void add_outputs(io::Plan& plan) const override;
    fdtd::Gear cpu_gear(int threads) const override;
    fdtd::Plan plan_on(const Device& device) const override;
    std::unique_ptr<fdtd::Wavefield> start(const Device& device) && override;

    /// dx, the unit of the curls.
    double cell() const { return grid().axes[0].spacing(); }
    double scale(int axis) const { return cell() / grid().axes[axis].spacing(); }
    double electric_gain(double epsilon, double conductivity) const {
        return dt / cell() / (epsilon + conductivity * dt / 2);
    }
    double magnetic_gain(double mu) const { return dt / cell() / mu; }
    double keep(double epsilon, double conductivity) const {
        return (epsilon - conductivity * dt / 2) / (epsilon + conductivity * dt / 2);
    }
    Oscillator<double> oscillator(int pole) const;
    double strength(int pole, double plasma_frequency) const;
};

/// Reads the medium and the profiles, and throws InputError if they or the time step will not do. In a
/// `hurry`, and where the host cannot hold the grid anyway, large fields are only sampled.
Scheme discretise(Problem problem, const Resources& resources, bool hurry = false, const Team& team = {});

/// Each needs planes enough for its neighbours' halos.
Index most_ranks(const Problem& problem);

}  // namespace undula::maxwell
