// Times a 3D dipolar ground state beside imaginary-time splitting, and prints a Markdown table.
//
//     bench_ground_state cpu|gpu [--threads N] [--alone] [CASE]...
//
// A CASE is like 128^3, or 256^3+wide for a box four times as long, where coarser grids are of less help.
// --alone leaves out the baseline, which is our own damped step with a damping so large that only imaginary
// time is left. Both begin from the default Gaussian, with their kernels set up, and each gets the setting
// that takes it soonest to an energy error of 1e-8: its tolerance, or its time step.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <thread>

#include "core/host.hpp"
#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "harness.hpp"

namespace undula::bench {
namespace {

constexpr double energy_error = 1e-8;
constexpr double damping = 1e6;

constexpr const char* cloud = R"(
solver = "gpe"
grid = {{ points = [{0}, {0}, {0}], box = [["-8*s", "8*s"], ["-8*s", "8*s"], ["-12*s", "12*s"]] }}
constants = {{ s = {3} }}
evolve = {{ t_end = 1, dt = {1}, order = 2 }}
[model]
trap = [1, 1, 0.5]
contact = 207.16
dipolar = {{ strength = 33.146 }}
damping = {2}
)";

/// It steps by `dt` in real time, or with damping in imaginary time.
struct Cloud {
    Cloud(const Device& device, const std::string& name, double dt, bool is_imaginary)
        : problem(gpe::read_case(
              parse_case(fmt::format(cloud, std::stoi(name), is_imaginary ? dt / damping : dt,
                                     is_imaginary ? damping : 0, name.ends_with("wide") ? 4 : 1)))),
          condensate(gpe::make_condensate(problem, device, Precision::f64)) {}

    void start_over() const { condensate->replace(problem.initial, {}); }
    double energy() const { return condensate->measure().observables.energy; }

    void step(Index count) const {
        condensate->advance_to(condensate->time_after(count));
        condensate->settle();
    }

    gpe::Problem problem;
    std::unique_ptr<gpe::Condensate> condensate;
};

struct Timing {
    double seconds = 0;
    Index count = 0;  ///< Of iterations or steps.
    double energy = 0;
};

Timing relax(const Cloud& c, double tolerance) {
    c.start_over();
    const Stopwatch stopwatch;
    const gpe::Descent found = c.condensate->relax({.tolerance = tolerance, .is_default = false}, {}).best();
    if (found.verdict != gpe::Verdict::converged) throw RunError("the search did not converge");
    return {stopwatch.seconds(), found.iterations, found.found.observables.energy};
}

Timing best_of_three(const Cloud& c, double tolerance) {
    return std::ranges::min({relax(c, tolerance), relax(c, tolerance), relax(c, tolerance)}, {},
                            &Timing::seconds);
}

/// All that is in use on the card during a search, the driver's own share included.
double peak_bytes(const Cloud& c) {
    gpu::Context& gpu = *c.condensate->device().gpu();
    auto lowest = gpu.available_bytes();
    {
        const std::jthread watcher([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) lowest = std::min(lowest, gpu.available_bytes());
        });
        relax(c, 1e-8);
    }
    return gpu.card().bytes - lowest;
}

struct Schedule {
    double dt = 0;
    Index steps = 0;
};

/// The longest time step whose bias is below the error, and the steps that it needs. Neither depends on the
/// grid, once that resolves the cloud.
Schedule best_schedule(const Device& device) {
    const std::string name = "64^3";
    const double lowest = relax(Cloud(device, name, 1, false), 1e-9).energy;
    for (int attempt = 0;; ++attempt) {
        const double dt = 0.05 * std::pow(0.85, attempt);
        const Cloud c(device, name, dt, true);
        for (Index steps = 5; static_cast<double>(steps) * dt < 8; steps += 5) {
            c.step(5);
            if (c.energy() - lowest < energy_error) return {dt, steps};
        }
    }
}

void measure(const std::string& name, const Device& device, const Schedule& schedule) {
    const Stopwatch since_start;
    Cloud c(device, name, 1e-3, false);
    relax(c, 1e-8);
    const double first = since_start.seconds();

    const Timing full = best_of_three(c, 1e-8);
    double tolerance = 1e-2;
    while (relax(c, tolerance).energy - full.energy > energy_error) tolerance /= 2;
    const Timing ours = best_of_three(c, tolerance);
    const std::string memory = device.gpu() ? fmt::format("{:.2f}", peak_bytes(c) / 1e9) : "";
    fmt::print("| {} | {:.3g} ({}) | {:.3g} | {} | {:.3g} ({}) |", name, full.seconds, full.count, first,
               memory, ours.seconds, ours.count);
    if (schedule.steps == 0) return fmt::print(" | | |\n");

    const double fused =
        race({[&](int steps) { c.step(steps); }})[0] / 1e3 * static_cast<double>(schedule.steps);
    c.condensate.reset();
    const Cloud baseline(device, name, schedule.dt, true);
    baseline.step(1);
    baseline.start_over();
    const Stopwatch stopwatch;
    baseline.step(schedule.steps);
    const double seconds = stopwatch.seconds();
    fmt::print(" {:.3g} ({}, error {:.1e}) | {:.1f} | {:.1f} |\n", seconds, schedule.steps,
               baseline.energy() - full.energy, seconds / ours.seconds, fused / ours.seconds);
}

void run(const Options& options) {
    const Device& device = options.device;
    const Schedule schedule = options.alone ? Schedule{} : best_schedule(device);
    fmt::print("{}{}\n\n", device.description(),
               !options.alone ? fmt::format("; imaginary time step {:.3g}", schedule.dt) : "");
    fmt::print(
        "| Case | To a residual of 1e-8, s (iterations) | The first time, with set-up, s | GPU memory, GB "
        "| To the energy error, s (iterations) | Imaginary time, s (steps) | Speed-up "
        "| If those steps cost as much as real-time ones |\n|---|---|---|---|---|---|---|---|\n");
    using Names = std::vector<std::string>;
    const Names standard = device.gpu() ? Names{"256^3", "256^3+wide", "128^3"} : Names{"128^3", "64^3"};
    for (const std::string& name : options.cases.empty() ? standard : options.cases) {
        measure(name, device, schedule);
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
