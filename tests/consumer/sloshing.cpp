#include <iostream>
#include <undula/gpe.hpp>
#include <undula/run.hpp>

int main() try {
    undula::Case sloshing = undula::parse_case(R"toml(
        solver = "gpe"
        grid = { points = [128], box = [[-10, 10]] }
        model = { trap = [1], contact = 5 }
        initial = { psi = "exp(-(x - 1)^2/2)", mass = 1 }
        evolve = { t_end = 1, dt = 0.01 }
    )toml");

    // A whole run, as the program makes it.
    const undula::Result result = undula::run(sloshing);
    std::cout << result.summary.at("final.center.0").number() << '\n';

    // Or step by step.
    sloshing.settings.set("model.contact", 10);
    undula::gpe::Simulation simulation(sloshing, {.device = "cpu"});
    simulation.advance_to(2);
    std::cout << simulation.observables().center[0] << '\n';
} catch (const undula::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
