// Times the condensate step (order 2, f64) beside its baseline, and prints a Markdown table.
//
//     bench_condensate cpu|gpu [--threads N] [--alone] [CASE]...
//
// A CASE is like 256^3, 2048^2, 256^3+rotation or 256^3+rotation+dipolar. --alone leaves out the baseline,
// and so does +f32.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "baseline.hpp"
#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "harness.hpp"

namespace undula::bench {
namespace {

constexpr int compared_steps = 4;

Workload parse_workload(const std::string& name) {
    const bool square = name.find("^2") != std::string::npos;
    return {.rank = square ? 2 : 3,
            .points = std::stoi(name),
            .rotation = name.find("rotation") != std::string::npos ? 0.5 : 0,
            .dipolar = name.find("dipolar") != std::string::npos ? 10.0 : 0};
}

gpe::Problem problem_of(const Workload& w) {
    const auto each_axis = [&](const Value& value) { return Value::List(w.rank, value); };
    Value settings;
    settings.set("solver", "gpe");
    settings.set("grid.points", each_axis(w.points));
    settings.set("grid.box", each_axis(std::vector{-Workload::half_length, Workload::half_length}));
    settings.set("model.trap", each_axis(1));
    settings.set("model.contact", Workload::contact);
    settings.set("model.rotation", w.rotation);
    if (w.dipolar != 0) settings.set("model.dipolar.strength", w.dipolar);
    settings.set("initial.psi",
                 fmt::format("exp(-((x - 0.5)^2 + y^2 + {})/2 + 0.5*i*y)", w.rank == 3 ? "2*z^2" : "0"));
    settings.set("initial.mass", 1);
    settings.set("evolve", Value::Table{{"t_end", 1}, {"dt", Workload::dt}, {"order", 2}});
    return gpe::read_case({.settings = settings, .folder = {}});
}

State whole_state(gpe::Condensate& condensate) {
    const Grid& grid = condensate.stage().grid;
    const gpe::Image psi = condensate.image(gpe::FrameField::psi, grid, {});
    return io::converted<std::complex<double>>(psi({.box = grid.whole(), .offset = 0}));
}

double relative_difference(const State& a, const State& b) {
    double difference = 0;
    double size = 0;
    for (std::size_t n = 0; n < a.size(); ++n) {
        difference += std::norm(a[n] - b[n]);
        size += std::norm(b[n]);
    }
    return std::sqrt(difference / size);
}

std::unique_ptr<Baseline> baseline_for(const Workload& workload, const State& psi, const Device& device) {
    if constexpr (gpu::built_in) {
        if (device.gpu()) return cufft_baseline(workload, psi);
    }
    return fftw_baseline(workload, psi, device.threads());
}

void measure(const std::string& name, const Device& device, bool alone) {
    const Workload workload = parse_workload(name);
    const bool is_single = name.find("f32") != std::string::npos;
    const auto condensate =
        gpe::make_condensate(problem_of(workload), device, is_single ? Precision::f32 : Precision::f64);
    Index taken = 0;
    const auto ours = [&](int steps) {
        taken += steps;
        condensate->advance_to(static_cast<double>(taken) * Workload::dt);
        device.synchronize();
    };
    // All that is in use on the card, the driver's own share included.
    const std::string memory =
        device.gpu()
            ? fmt::format("{:.2f}", (device.gpu()->card().bytes - device.gpu()->available_bytes()) / 1e9)
            : "";
    if (alone || is_single) {
        ours(compared_steps);
        fmt::print("| {} | {:.4g} | | | | | {} |\n", name, race({ours})[0], memory);
        return;
    }

    // Li's scheme is the baseline for rotating dipoles on a GPU. Elsewhere the baseline is spared the
    // rotation.
    Workload rival = workload;
    if (workload.dipolar == 0 || !device.gpu()) rival.rotation = 0;
    const auto baseline = baseline_for(rival, whole_state(*condensate), device);
    ours(compared_steps);
    for (int step = 0; step < compared_steps; ++step) {
        baseline->drift(step == 0);
        baseline->kick();
    }
    baseline->drift(true);
    const std::string difference =
        rival.rotation != workload.rotation
            ? ""
            : fmt::format("{:.0e}", relative_difference(whole_state(*condensate), baseline->psi()));

    ours(2);  // to fill the queue of passes again
    const std::vector<double> ms = race({ours, [&](int steps) {
                                             for (int step = 0; step < steps; ++step) {
                                                 baseline->kick();
                                                 baseline->drift(false);
                                             }
                                             baseline->wait();
                                         }});
    const char* const kind = !device.gpu() ? "FFTW" : (rival.rotation != 0 ? "Li's scheme" : "cuFFT");
    fmt::print("| {} | {:.4g} | {} | {:.4g} | {:.2f} | {} | {} |\n", name, ms[0], kind, ms[1], ms[1] / ms[0],
               difference, memory);
}

void run(const Options& options) {
    const Device& device = options.device;
    std::vector<std::string> cases = options.cases;
    if (cases.empty() && !device.gpu()) cases = {"256^3", "256^3+dipolar"};
    if (cases.empty()) {
        cases = {"256^3+rotation+dipolar",
                 "256^3+dipolar",
                 "256^3+rotation",
                 "256^3",
                 "64^3",
                 "128^3",
                 "192^3",
                 "512^3",
                 "2048^2"};
    }
    fmt::print(
        "{}\n\n| Case | Undula, ms | Baseline | ms | Speed-up | Difference | GPU memory, GB "
        "|\n|---|---|---|---|---|---|---|\n",
        device.description());
    for (const std::string& name : cases) {
        measure(name, device, options.alone);
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
