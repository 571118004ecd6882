// Evolutions with a known answer. Reference values that are not analytic come from an independent spectral
// solver in double precision.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "support.hpp"
#include "undula/gpe.hpp"

namespace undula::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

UNDULA_ON_EACH_DEVICE(Dynamics);

Values psi_at(const Case& description, double t, const Resources& resources) {
    gpe::Simulation simulation(description, resources);
    if (t > 0) simulation.advance_to(t);
    return simulation.psi();
}

Case rotating_plane(int points, double half_length) {
    return condensate(
        {points, points}, {half_length, half_length},
        {"model.trap=[1, 1.3]", "model.contact=1", "model.rotation=0.6", "evolve={ t_end = 1, dt = 0.025 }",
         "initial.psi=exp(-((x - 1)^2 + (y + 0.5)^2)/2 + 0.3*i*x)/sqrt(pi)"});
}

TEST_P(Dynamics, EveryTermAtOnceObeysKohnsTheorem) {
    gpe::Simulation simulation(
        condensate({48, 48, 48}, {8, 8, 8},
                   {"model.trap=[1, 1.2, 1.5]", "model.contact=20", "model.rotation=0.5",
                    "model.dipolar.strength=10",
                    "initial.psi=pi^(-3/4)*exp(-((x - 1)^2 + y^2 + (z - 0.5)^2)/2 + 0.5*i*y)",
                    "evolve={ t_end = 1, dt = 0.025 }"}),
        resources());
    simulation.advance_to(1);
    const gpe::Observables found = simulation.observables();
    // The references are good to 1e-7.
    EXPECT_THAT(found.center, Pointwise(DoubleNear(1e-7), {0.67545557, 0.10773773, 0.03536860}));
    EXPECT_THAT(found.rms, Pointwise(DoubleNear(1e-7), {1.13432683, 0.82289072, 0.76018934}));
    EXPECT_NEAR(found.energy, 3.21368635934, 1e-7);
    EXPECT_NEAR(found.lz, 0.49717638, 1e-7);
    EXPECT_NEAR(found.parts.dipolar, 0.02365017, 1e-7);
    EXPECT_NEAR(found.mass, 1, 1e-12);
}

TEST_P(Dynamics, SolitonsKeepTheirShape) {
    const auto check = [&](const std::string& contact, const std::string& solution) {
        const Case base = condensate(
            {512}, {32},
            {"model.contact=" + contact, "initial.psi=" + solution, "constants.T=0", "constants.c=sqrt(0.75)",
             "constants.u=acos(0.5)/32", "evolve={ t_end = 4, dt = 0.01 }"});
        EXPECT_LT(
            distance(psi_at(base, 4, resources()), psi_at(with(base, {"constants.T=4"}), 0, resources())),
            1e-9);
    };
    check("-1", "sech(x + 2 - T)*exp(i*x)");
    check("1", "(c*tanh(c*(x - (0.5 + u)*T)) + 0.5*i)*exp(i*u*x - i*(1 + u^2/2)*T)");
}

TEST_P(Dynamics, TheLinearFlowIsExactInOneStepOfAnyAngle) {
    // A free Gaussian spreads where it stands, and the frame turns under it.
    const Case base = condensate(
        {96, 105}, {14, 14},
        {"model.kinetic=0.3", "constants.T=0", "constants.omega=0", "model.rotation=omega",
         "evolve={ t_end = 1, dt = 1, order = 2 }",
         "initial.psi=exp(-((x - cos(omega*T))^2 + (y + sin(omega*T))^2)/(2 + 1.2*i*T))/(1 + 0.6*i*T)"});
    for (const char* omega : {"0.2", "-0.7", "pi", "9"}) {
        const Case turning = with(base, {fmt::format("constants.omega={}", omega)});
        EXPECT_LT(distance(psi_at(turning, 1, resources()),
                           psi_at(with(turning, {"constants.T=1"}), 0, resources())),
                  1e-12)
            << omega;
    }
}

TEST_P(Dynamics, EachSchemeConvergesAtItsOrder) {
    const Case base = with(rotating_plane(96, 10), {"model.contact=1 + t", "model.rotation=0.6*cos(t)",
                                                    "model.potential=0.2*x*sin(t)"});
    const Values exact = psi_at(with(base, {"evolve.order=6", "evolve.dt=0.01"}), 1, resources());
    const auto observed_order = [&](const std::string& scheme, double dt) {
        const auto error = [&](double step) {
            return distance(psi_at(with(base, {scheme, fmt::format("evolve.dt={}", step)}), 1, resources()),
                            exact);
        };
        return std::log2(error(dt) / error(dt / 2));
    };
    EXPECT_NEAR(observed_order("evolve.order=2", 0.02), 2, 0.05);
    EXPECT_NEAR(observed_order("evolve.scheme=predictor-corrector", 0.004), 2, 0.05);
    EXPECT_NEAR(observed_order("evolve.order=4", 0.05), 4, 0.1);
    EXPECT_GT(observed_order("evolve.order=6", 0.1),
              5.8);  // steps fine enough to show just 6 reach round-off
}

TEST_P(Dynamics, ThePredictorCorrectorGivesThePublishedEnergyError) {
    // Li's table 5.1 has 1.654609e-7 on this grid. With a kernel of 1, the long-range term is the constant 2.
    gpe::Simulation simulation(
        condensate({32, 32, 32}, {8, 8, 8},
                   {"model={ trap = [1, 1, 1], contact = -2, rotation = 1, potential = 2 }",
                    "initial.psi=(2*pi)^(-3/4)*exp(-(x^2 + y^2 + z^2)/4)",
                    "evolve={ t_end = 1, dt = 0.001, scheme = 'predictor-corrector' }"}),
        resources());
    const double energy = simulation.observables().energy;
    simulation.advance_to(1);
    EXPECT_NEAR(simulation.observables().energy - energy, 1.654609e-7, 5e-11);
}

TEST_P(Dynamics, ARoundTrapBreathesAtTwiceItsFrequencyOnAFineRotatingGrid) {
    gpe::Simulation simulation(
        condensate({256, 256}, {8, 8},
                   {"model={ trap = [1, 1], contact = -2, rotation = 1 }", "initial.psi=exp(-(x^2 + y^2)/4)",
                    "initial.mass=1", "evolve={ t_end = 1, dt = 0.004, order = 2 }"}),
        resources());
    const double energy = simulation.observables().energy;
    simulation.advance_to(1);
    const gpe::Observables found = simulation.observables();
    EXPECT_NEAR(2 * std::pow(found.rms[0], 2), energy + (2 - energy) * std::cos(2.0), 2e-5);  // dt^2
    EXPECT_NEAR(found.mass, 1, 1e-12);
}

TEST_P(Dynamics, ATrapThatChangesEqualsTheSamePotential) {
    const Case base = with(rotating_plane(64, 9), {"model.lhy=3*t", "model.rotation=0"});
    EXPECT_LT(distance(psi_at(with(base, {"model.trap=['1 + t', 1]"}), 1, resources()),
                       psi_at(with(base, {"model.trap=[0, 1]", "model.potential=((1 + t)*x)^2/2"}), 1,
                              resources())),
              1e-13);
}

TEST_P(Dynamics, AUniformGasTurnsAtItsChemicalPotential) {
    gpe::Simulation simulation(
        condensate({6, 5}, {1, 1},
                   {"model={ contact = 2, lhy = 3 }", "initial.psi=2", "evolve={ t_end = 1, dt = 0.1 }"}),
        resources());
    EXPECT_NEAR(simulation.observables().mu, 2 * 4 + 3 * 8, 1e-13);
    EXPECT_NEAR(simulation.observables().parts.lhy, 0.4 * 3 * 32 * 4, 1e-12);
    simulation.advance_to(1);
    EXPECT_LT(distance(simulation.psi(), Values(30, std::polar(2.0, -32.0))), 1e-12);
}

TEST_P(Dynamics, SinglePrecisionFollowsDouble) {
    const Case base = condensate(
        {24, 23, 20}, {6, 6, 6},
        {"model={ trap = [1, 1, 1], contact = 5, lhy = 2, rotation = 0.4, potential = 'x*t', "
         "dipolar.strength = 3 }",
         "model.nonlocal={ strength = 1, kernel = 'exp(-x^2)' }", "evolve={ t_end = 1, dt = 0.05 }"});
    // 60 kicks of some 20 transforms, each with a rounding error of 6e-8.
    EXPECT_LT(distance(psi_at(base, 0.5, resources(Precision::f32)), psi_at(base, 0.5, resources())), 7e-5);
}

/// Random terms on a random grid, of which about one axis in three goes to the library FFT.
Case random_case(unsigned seed) {
    std::mt19937 random(seed);
    const auto coin = [&] { return random() % 2 == 0; };
    const std::size_t rank = seed % 4 == 0 ? 3 : 1 + seed % 3;
    std::vector<int> points(rank);
    for (int& count : points) count = std::array{12, 15, 13}[random() % 3];
    std::vector<std::string> terms{"model.contact=3", "initial.psi=exp(-x^2/2 + i*x)", "initial.mass=2",
                                   "evolve={ t_end = 1, dt = 0.01 }",
                                   fmt::format("evolve.order={}", 2 + 2 * (random() % 3))};
    if (coin()) terms.emplace_back(rank > 1 ? "model.potential=cos(x*y + t)" : "model.potential=cos(x)");
    if (coin()) terms.emplace_back("model.lhy=2");
    if (coin() && rank > 1) terms.emplace_back("model.rotation=0.5 - t");
    if (coin()) terms.emplace_back("model.nonlocal={ strength = 2, kernel = 'exp(-x^2)' }");
    if (coin() && rank == 3) terms.emplace_back("model.dipolar={ strength = 2, axis = ['t', 1, 1] }");
    return condensate(points, std::vector(rank, 4.0), terms);
}

TEST_P(Dynamics, RandomModelsKeepTheirMassAndAgreeWithOneThreadOfTheCpu) {
    for (unsigned seed = 0; seed < 16; ++seed) {
        const Case description = random_case(seed);
        SCOPED_TRACE(to_json(description.settings));
        gpe::Simulation simulation(description, resources());
        simulation.advance_to(0.1);
        EXPECT_NEAR(simulation.observables().mass, 2, 1e-12);
        const double difference =
            distance(simulation.psi(), psi_at(description, 0.1, {.device = "cpu", .threads = 1}));
        EXPECT_LE(difference, resources().device == "cpu" ? 0 : 1e-12);
    }
}

TEST_P(Dynamics, LookingAtARunChangesNoBit) {
    for (unsigned seed = 0; seed < 16; ++seed) {
        const Case description = random_case(seed);
        gpe::Simulation watched(description, resources());
        for (const double t : {0.01, 0.02, 0.05, 0.07}) {
            watched.advance_to(t);
            watched.observables();
        }
        watched.advance_to(0.095);
        EXPECT_EQ(watched.psi(), psi_at(description, 0.095, resources())) << to_json(description.settings);
    }
}

TEST_P(Dynamics, RunsBackwardsFromTheConjugateState) {
    gpe::Simulation simulation(with(rotating_plane(64, 9), {"model.rotation=0"}), resources());
    const auto conjugate = [&] {
        Values psi = simulation.psi();
        for (auto& value : psi) value = std::conj(value);
        simulation.set_psi(psi);
    };
    const Values start = simulation.psi();
    simulation.advance_to(0.5);
    conjugate();
    simulation.advance_to(1);
    conjugate();
    EXPECT_LT(distance(simulation.psi(), start), 1e-12);
}

TEST_P(Dynamics, AFailedStepLeavesNothingToRead) {
    gpe::Simulation simulation(
        condensate({32}, {8}, {"model.contact=sqrt(0.5 - t)", "evolve={ t_end = 1, dt = 0.1 }"}),
        resources());
    EXPECT_THAT([&] { simulation.advance_to(-1); }, is_refused("cannot advance"));
    EXPECT_THAT([&] { simulation.set_psi(Values(31, 1)); }, is_refused("31", "32"));
    EXPECT_THAT([&] { simulation.advance_to(1); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("model.contact")));
    EXPECT_THROW(simulation.psi(), RunError);
}

}  // namespace
}  // namespace undula::test
