// Times the Maxwell solver on filled fields, and prints a Markdown table.
//
//     bench_maxwell cpu|gpu [--threads N] [--alone] [CASE]...
//
// A CASE is a size, like 512^3, with any of +f32, +variable (a permittivity for each cell), +pml (10 cells),
// +metal (a ball with a Drude and a Lorentz term, half as wide as the grid) and +mie (a plane wave and a flux
// box at 50 frequencies). It runs beside itself with a pass over memory for each half step or, with +quarter,
// for 1,000 steps in a window of a quarter of the grid beside itself in memory.
#include <cstdio>

#include "grids.hpp"
#include "io/toml.hpp"
#include "maxwell/dynamics.hpp"

namespace undula::bench {
namespace {

maxwell::Scheme scheme_of(const GridCase& workload, const Device& device) {
    Case description = workload.grid_for("maxwell");
    Value& settings = description.settings;
    const auto last = static_cast<double>(workload.points() - 1);
    std::string radius = "0";
    for (int a = 0; a < workload.rank(); ++a)
        radius += fmt::format(" + ({}/{} - 0.5)^2", axis_names[a], last);
    const std::string ball = fmt::format("({} < 0.25^2)", radius);

    settings.set("time", Value::Table{{"courant", 0.5}, {"steps", 1000}});
    for (const fdtd::Component& component : maxwell::components)
        settings.set(fmt::format("initial.{}", component.name),
                     fmt::format("sin(0.37*x + 0.53*({}))", workload.across()));
    if (workload.has("variable"))
        settings.set("medium.epsilon", workload.has("mie")
                                           ? "1 + " + ball
                                           : fmt::format("2 + sin(0.01*x + 0.02*({}))", workload.across()));
    if (workload.has("metal"))
        io::assign(description,
                   fmt::format("medium.pole=[{{ plasma_frequency = '0.02*{0}', linewidth = 0.001 }}, "
                               "{{ plasma_frequency = '0.01*{0}', frequency = 0.02 }}]",
                               ball));
    if (workload.has("mie")) {
        io::assign(description, "source=[{ plane_wave = { direction = '+x' }, signal = { ricker = 0.03 } }]");
        io::assign(description, "flux=[{ name = 'scattered' }]");
        io::assign(description, "output.frequencies={ from = 0.01, to = 0.05, count = 50 }");
        settings.set("source.0.plane_wave.box", workload.each_axis(std::vector{20.0, last - 20}));
        settings.set("flux.0.box", workload.each_axis(std::vector{15.0, last - 15}));
    }
    return maxwell::discretise(maxwell::read_case(description), workload.resources(device));
}

void against_halves(const std::string& name, const maxwell::Scheme& scheme, const Options& options) {
    const Device& device = options.device;
    fdtd::Plan plan = scheme.plan_on(device);
    const auto field = maxwell::make_wavefield(scheme, plan, device);
    const int unit = scheme.takes_spectra() ? static_cast<int>(plan.batch) : 2 * plan.schedule.depth;
    const std::string steps = describe(plan);
    if (options.alone)
        return fmt::print("| {} | {} | {:.4g} | | | | |\n", name, steps,
                          rate(*field, race({stepper(*field)}, unit)[0]));

    plan.schedule.depth = 1;
    plan.schedule.has_spare = false;
    const auto plain = maxwell::make_wavefield(scheme, plan, device);
    for (fdtd::Wavefield* each : {field.get(), plain.get()}) stepper (*each)(unit);
    const bool agrees = field->survey().checksum() == plain->survey().checksum();
    const std::vector<double> ms = race({stepper(*field), stepper(*plain)}, unit);
    fmt::print("| {} | {} | {:.4g} | plain | {:.4g} | {:.2f} | {} |\n", name, steps, rate(*field, ms[0]),
               rate(*field, ms[1]), ms[1] / ms[0], agrees ? "0" : "OTHER BITS");
}

void run(const Options& options) {
    const Device& device = options.device;
    std::vector<std::string> cases = options.cases;
    if (cases.empty() && !device.gpu()) cases = {"256^3+variable+pml", "256^3+f32+variable+pml"};
    if (cases.empty()) {
        cases = {"512^3+f32+variable+pml",       "512^3+variable+pml",
                 "512^3+f32+variable+pml+metal", "512^3+f32+variable+pml+metal+mie",
                 "8192^2+f32+variable+pml",      "1024^3+f32+variable+pml+quarter"};
    }
    print_heading(device);
    for (const std::string& name : cases) {
        const GridCase workload{name};
        if (workload.has("quarter")) {
            against_memory(name, scheme_of(workload, device), 4, device);
        } else {
            against_halves(name, scheme_of(workload, device), options);
        }
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
