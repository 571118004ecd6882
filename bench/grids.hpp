// What the benchmarks of the finite-difference solvers share.
#pragma once

#include <fmt/core.h>

#include <array>
#include <utility>

#include "fdtd/wavefield.hpp"
#include "harness.hpp"

namespace undula::bench {

/// A size, like 1024^3, and options, like +f32.
struct GridCase {
    std::string name;

    bool has(const char* option) const { return name.find(fmt::format("+{}", option)) != std::string::npos; }
    int rank() const { return name.at(name.find('^') + 1) - '0'; }
    Index points() const { return std::stoll(name); }
    Value::List each_axis(const Value& value) const {
        Value::List list(rank(), value);
        return list;
    }
    /// A formula of the axes after x.
    const char* across() const { return std::array{"0", "y", "y + 0.7*z"}[rank() - 1]; }
    Resources resources(const Device& device) const {
        return {.threads = device.threads(), .precision = has("f32") ? Precision::f32 : Precision::f64};
    }
    /// With cells of 1, and what +pml, +pyramid and +height20 ask for.
    Case grid_for(const char* solver) const;
};

std::function<void(int)> stepper(fdtd::Wavefield& field);
/// In Gcell/s, for a step of so many ms.
double rate(const fdtd::Wavefield& field, double ms);
std::string describe(const fdtd::Plan& plan);
void print_heading(const Device& device);

/// Whole runs, from the host's fields and back to them. Setting those up is not timed.
void race_runs(const std::string& name, fdtd::Wavefield& capped, fdtd::Wavefield& whole);

/// In a window of one in so many `parts` of the grid, beside itself in memory.
template <class Scheme>
void against_memory(const std::string& name, Scheme scheme, int parts, const Device& device) {
    const fdtd::Request request = std::exchange(scheme.problem.schedule, {});
    const auto whole = Scheme(scheme).start(device);
    scheme.problem.schedule = request;
    scheme.problem.schedule.memory = scheme.layout.bytes() / parts;
    race_runs(name, *std::move(scheme).start(device), *whole);
}

}  // namespace undula::bench
