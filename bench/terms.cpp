// Times what each further term adds to a condensate step (order 2, f64), and prints a Markdown table.
//
//     bench_terms cpu|gpu [--threads N] [CASE]...
//
// A CASE is like 256^3, 2048^2 or 256^3+dipolar.
#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <string>

#include "gpe/condensate.hpp"
#include "gpe/read_case.hpp"
#include "harness.hpp"

namespace undula::bench {
namespace {

struct Variant {
    const char* name;
    const char* model;
};

constexpr auto variants = std::to_array<Variant>({
    {"LHY and loss", "contact = 100\nlhy = 50\nloss = 10"},
    {"Absorber", "contact = 100\nabsorber = \"x^2/64\""},
    {"Damping", "contact = 100\ndamping = 0.03"},
    {"Two components", "contact = [[100, 90], [90, 95]]"},
    {"Two, coupled", "contact = [[100, 90], [90, 95]]\ncoupling = [[0, 1], [1, 0]]"},
    {"Four components", "contact = 100\nkinetic = [0.5, 0.5, 0.4, 0.4]"},
});

/// What takes so many steps of the case under that model.
std::function<void(int)> stepper_for(const std::string& name, const std::string& model,
                                     const Device& device) {
    const int rank = name.find("^2") != std::string::npos ? 2 : 3;
    Case description =
        parse_case("solver = \"gpe\"\nevolve = { t_end = 1, dt = 1e-3, order = 2 }\n[model]\n" + model);
    description.settings.set("grid.points", Value::List(rank, std::stoi(name)));
    description.settings.set("grid.box", Value::List(rank, Value::List{-8, 8}));
    description.settings.set("model.trap", Value::List(rank, 1));
    if (name.find("dipolar") != std::string::npos) description.settings.set("model.dipolar.strength", 10);
    const std::shared_ptr condensate =
        gpe::make_condensate(gpe::read_case(description), device, Precision::f64);
    auto step = [=](int steps) {
        condensate->advance_to(condensate->time_after(steps));
        device.synchronize();
    };
    step(2);
    return step;
}

void run(const Options& options) {
    const Device& device = options.device;
    std::string titles;
    std::string rule;
    for (const Variant& variant : variants) {
        titles += fmt::format(" {} |", variant.name);
        rule += "---|";
    }
    fmt::print("{}\n\n| Case | A step, ms |{}\n|---|---|{}\n", device.description(), titles, rule);
    const std::vector<std::string> standard{"256^3", "256^3+dipolar", "2048^2"};
    for (const std::string& name : options.cases.empty() ? standard : options.cases) {
        const auto plain = stepper_for(name, "contact = 100", device);
        fmt::print("| {} | {:.3g} |", name, race({plain})[0]);
        for (const Variant& variant : variants) {
            const std::vector<double> ms = race({plain, stepper_for(name, variant.model, device)});
            fmt::print(" {:.2f} |", ms[1] / ms[0]);
            std::fflush(stdout);
        }
        fmt::print("\n");
    }
}

}  // namespace
}  // namespace undula::bench

int main(int argc, char** argv) {
    return undula::bench::run_program({argv, argv + argc}, undula::bench::run);
}
