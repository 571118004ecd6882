// A wave problem on its grid: the time step, and what each node's update consists of.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "fdtd/sampling.hpp"
#include "undula/resources.hpp"
#include "wave/problem.hpp"
#include "wave/scene.hpp"

namespace undula::wave {

struct LayerPlan {
    int axis = 0;  ///< In memory.
    int side = 0;
    Box box;
    std::size_t array = 0;
    std::vector<double> coefficients;
};

struct ProfilePlan {
    int source = 0;
    Box box;
    std::size_t array = 0;
};

struct Scheme {
    /// The layout's arrays 0 and 1 are the even and the odd levels. A uniform medium has no k.
    static constexpr std::size_t k_array = 2;

    Problem problem;
    int value_bytes = 8;
    int reach = 1;
    std::array<Line, 3> lines;
    Index pitch = 1;

    bool is_sampled = false;  ///< Whether only parts of the fields were read, so that it serves only a plan.
    fdtd::Extremes speed;
    double dt = 0;
    Index steps = 0;
    std::vector<fdtd::Signal::Character> signals;  ///< For each source.

    double pml_frequency = 0;
    std::vector<LayerPlan> layers;
    std::vector<ProfilePlan> profiles;  ///< The soft ones first.
    std::vector<Injection> injections;
    std::vector<Probe> probes;
    fdtd::Layout layout;

    int rank() const { return problem.grid.rank; }
    bool is_uniform() const {
        return is_sampled ? problem.speed->uniform_value().has_value() : speed.least == speed.most;
    }
    Box stored_nodes() const { return {{lines[0].all(), lines[1].all(), lines[2].all()}}; }
    /// Those that are not on a fixed wall.
    Box free_nodes() const;
    /// (c dt/dx)^2, with dx the cell along x.
    double k_of(double c) const {
        const double courant = c * dt / problem.grid.axes[0].spacing();
        return courant * courant;
    }
};

/// Never upwards, which could take a step at the stability limit past it.
template <class Real>
Real rounded_down(double positive) {
    const auto nearest = static_cast<Real>(positive);
    return nearest > positive ? std::nextafter(nearest, Real{0}) : nearest;
}

/// Reads the speed and the profiles, and throws InputError if they or the time step will not do. In a
/// `hurry`, and where the host cannot hold the grid anyway, large fields are only sampled.
Scheme discretise(Problem problem, const Resources& resources, bool hurry = false, const Team& team = {});

/// Each needs planes enough for its neighbours' halos.
Index most_ranks(const Problem& problem);

/// The time step at which the shortest wave on the grid turns unstable.
double stability_limit(const Grid& grid, int order, double speed);

}  // namespace undula::wave
