// A wave problem on its grid: the time step, and what each node's update consists of.
#pragma once

#include <string>
#include <vector>

#include "fdtd/scheme.hpp"
#include "wave/problem.hpp"
#include "wave/scene.hpp"

namespace undula::wave {

struct LayerPlan {
    int axis = 0;  ///< In memory.
    int side = 0;
    Box box;
    std::size_t array = 0;
};

using fdtd::ProfilePlan;
using fdtd::rounded_down;

struct Scheme final : fdtd::Scheme {
    /// The layout's arrays 0 and 1 are the even and the odd levels. A uniform medium has no k.
    static constexpr std::size_t k_array = 2;

    Problem problem;
    std::vector<LayerPlan> layers;
    std::vector<Injection> injections;
    std::vector<Probe> probes;

    const fdtd::Problem& common() const override { return problem; }
    std::string method() const override;
    fdtd::Accuracy accuracy() const override;
    std::vector<FieldPointer> media() const override { return {problem.speed}; }
    std::vector<FieldPointer> initial_fields() const override { return {problem.initial}; }
    fdtd::Gear cpu_gear(int threads) const override;
    fdtd::Plan plan_on(const Device& device) const override;
    std::unique_ptr<fdtd::Wavefield> start(const Device& device) && override;

    bool is_uniform() const {
        return is_sampled ? problem.speed->uniform_value().has_value() : speed.least == speed.most;
    }
    /// (c dt/dx)^2, with dx the cell along x.
    double k_of(double c) const {
        const double courant = c * dt / problem.grid.axes[0].spacing();
        return courant * courant;
    }
};

/// Reads the speed and the profiles, and throws InputError if they or the time step will not do. In a
/// `hurry`, and where the host cannot hold the grid anyway, large fields are only sampled.
Scheme discretise(Problem problem, const Resources& resources, bool hurry = false, const Team& team = {});

/// Each needs planes enough for its neighbours' halos.
Index most_ranks(const Problem& problem);

/// The time step at which the shortest wave on the grid turns unstable.
double stability_limit(const Grid& grid, int order, double speed);

}  // namespace undula::wave
